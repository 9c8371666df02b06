//! The profile's cookies, and the two formats of an export.

use serde_json::json;
use tau_protocol::RpcError;
use tau_protocol::methods::browser::{Cookie, CookieFormat};
use tau_service::Result;

use crate::address;
use crate::devtools::DevTools;

const HTTP_ONLY: &str = "#HttpOnly_";

/// Those of `domain` and its subdomains, or all.
pub fn list(devtools: &DevTools, domain: Option<&str>) -> Result<Vec<Cookie>> {
    let cookies = devtools.call("", "Storage.getCookies", json!({}))?["cookies"].take();
    let mut cookies: Vec<Cookie> =
        serde_json::from_value(cookies).map_err(|error| RpcError::internal(error.to_string()))?;
    cookies.retain(|cookie| domain.is_none_or(|domain| is_within(&cookie.domain, domain)));
    cookies.iter_mut().for_each(|cookie| cookie.expires = cookie.expires.filter(|time| *time > 0.0));
    cookies.sort_by(|a, b| (&a.domain, &a.name).cmp(&(&b.domain, &b.name)));
    Ok(cookies)
}

fn is_within(host: &str, domain: &str) -> bool {
    format!(".{host}").to_lowercase().ends_with(&format!(".{}", domain.trim_start_matches('.').to_lowercase()))
}

pub fn for_url(devtools: &DevTools, url: &str) -> Result<Vec<Cookie>> {
    let (scheme, rest) = url.split(['?', '#']).next().and_then(|url| url.split_once("://")).unwrap_or_default();
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
    let host = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(&*host, |(host, _)| host);
    let mut cookies = list(devtools, None)?;
    cookies.retain(|cookie| {
        let folder = format!("{}/", cookie.path.as_deref().unwrap_or_default().trim_end_matches('/'));
        (cookie.domain == host || cookie.domain.starts_with('.') && is_within(host, &cookie.domain))
            && format!("/{path}/").starts_with(&folder)
            && (!cookie.secure || scheme == "https" || address::is_local(host))
    });
    Ok(cookies)
}

/// Gives how many there were.
pub fn set(devtools: &DevTools, mut cookies: Vec<Cookie>) -> Result<usize> {
    for cookie in &mut cookies {
        cookie.path.get_or_insert_with(|| "/".to_owned());
        cookie.expires = cookie.expires.filter(|time| *time > 0.0);
        cookie.same_site = match &*cookie.same_site.take().unwrap_or_default().to_lowercase() {
            "" | "unspecified" => None,
            "strict" => Some("Strict".to_owned()),
            "lax" => Some("Lax".to_owned()),
            "none" | "no_restriction" => Some("None".to_owned()),
            other => return Err(RpcError::invalid_params(format!("sameSite: {other:?} is not Strict, Lax or None"))),
        };
    }
    devtools.call("", "Storage.setCookies", json!({"cookies": cookies})).map(|_| cookies.len())
}

pub fn delete(devtools: &DevTools, cookies: Vec<Cookie>) -> Result<usize> {
    set(devtools, cookies.into_iter().map(|cookie| Cookie { expires: Some(1.0), ..cookie }).collect())
}

pub fn export(cookies: &[Cookie], format: Option<CookieFormat>) -> String {
    if format != Some(CookieFormat::Netscape) {
        return format!("{:#}", json!(cookies));
    }
    let flag = |on| if on { "TRUE" } else { "FALSE" };
    cookies.iter().fold("# Netscape HTTP Cookie File".to_owned(), |text, cookie| {
        let Cookie { name, value, domain, .. } = cookie;
        let (mark, path) = (if cookie.http_only { HTTP_ONLY } else { "" }, cookie.path.as_deref().unwrap_or("/"));
        let (wide, secure, expires) = (flag(domain.starts_with('.')), flag(cookie.secure), cookie.expires);
        format!("{text}\n{mark}{domain}\t{wide}\t{path}\t{secure}\t{}\t{name}\t{value}", expires.unwrap_or(0.0) as u64)
    })
}

pub fn parse(data: &str, format: Option<CookieFormat>) -> Result<Vec<Cookie>> {
    let data = data.trim_start_matches('\u{feff}');
    if format.map_or(data.trim_start().starts_with(['[', '{']), |format| format == CookieFormat::Json) {
        return serde_json::from_str(data).map_err(|error| RpcError::invalid_params(format!("cookies: {error}")));
    }
    let lines = data.lines().flat_map(|line| line.split('\r')).map(|line| line.trim_matches(' ')).zip(1..);
    let lines =
        lines.filter(|(line, _)| line.starts_with(HTTP_ONLY) || !(line.trim().is_empty() || line.starts_with('#')));
    let fault = |number| RpcError::invalid_params(format!("cookies: line {number} is not seven fields between tabs"));
    lines.map(|(line, number): (&str, usize)| parse_line(line).ok_or_else(|| fault(number))).collect()
}

fn parse_line(line: &str) -> Option<Cookie> {
    let mut fields = line.trim_start_matches(HTTP_ONLY).splitn(7, '\t');
    let (domain, wide) = (fields.next()?.trim_start_matches('.'), fields.next()?.eq_ignore_ascii_case("true"));
    Some(Cookie {
        domain: format!("{}{domain}", if wide { "." } else { "" }),
        path: Some(fields.next()?.to_owned()),
        secure: fields.next()?.eq_ignore_ascii_case("true"),
        expires: Some(fields.next()?.parse::<f64>().ok()?).filter(|time| *time > 0.0),
        name: fields.next()?.to_owned(),
        // An editor may have trimmed the tab before an empty value.
        value: fields.next().unwrap_or_default().to_owned(),
        http_only: line.starts_with(HTTP_ONLY),
        same_site: None,
    })
}

#[test]
fn a_cookie_file_reads_the_same_however_it_was_saved() {
    let clean = "# Netscape HTTP Cookie File\n#HttpOnly_.a.test\tTRUE\t/\tTRUE\t9\tid\t1\nb\tFALSE\t/x\tFALSE\t0\tn\t";
    let cookies = parse(clean, None).unwrap();
    assert_eq!(export(&cookies, Some(CookieFormat::Netscape)), clean);
    assert_eq!(parse(&format!("\u{feff}{}\r\n\r\n", clean.trim_end().replace('\n', "\r\n")), None).unwrap(), cookies);
    for ending in ["\r", "  \n"] {
        assert_eq!(parse(&clean.replace('\n', ending), None).unwrap(), cookies);
    }
    assert_eq!(parse(&export(&cookies, None), None).unwrap(), cookies);
    assert!(parse("#\na b c", None).unwrap_err().message.contains("line 2"));
}
