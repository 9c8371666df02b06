//! Addresses as people type them.

use std::net::Ipv4Addr;
use std::path::Path;

use tau_protocol::RpcError;
use tau_service::Result;

pub const BLANK: &str = "about:blank";
const SCHEMES: [&str; 5] = ["http", "https", "file", "about", "data"];

/// The URL that `typed` means. A path that starts with `.` is relative to `cwd`.
pub fn resolve(typed: &str, cwd: Option<&Path>) -> Result<String> {
    let typed = typed.trim();
    let refuse = |why: &str| Err(RpcError::invalid_params(format!("{typed:?} is not an address: {why}")));
    if ["/", "./", "../", "~/"].iter().any(|start| typed.starts_with(start)) {
        let path = cwd.unwrap_or(Path::new("/")).join(tau_protocol::paths::expand_home(typed));
        let path = path.components().collect::<std::path::PathBuf>().display().to_string();
        return Ok(format!("file://{}", path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")));
    }
    if typed.trim_start_matches(':').parse::<u16>().is_ok() {
        return Ok(format!("http://localhost:{}", typed.trim_start_matches(':')));
    }
    let authority = typed.split(['/', '?', '#']).next().unwrap_or_default();
    let port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = port.map_or(authority, |(host, _)| host);
    match typed.split_once(':') {
        Some((scheme, _)) if SCHEMES.contains(&&*scheme.to_lowercase()) => Ok(typed.to_owned()),
        _ if host.is_empty() || host.contains(char::is_whitespace) => refuse("it names no host"),
        _ if host.contains(':') && !host.starts_with('[') => refuse("only http, https, file, about and data open"),
        _ if port.is_some_and(|(_, port)| port != "443") || is_local(host) => Ok(format!("http://{typed}")),
        _ => Ok(format!("https://{typed}")),
    }
}

pub fn is_local(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost") || host.starts_with('[') || host.parse::<Ipv4Addr>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gets_the_scheme_that_its_host_suggests() {
        for (typed, url) in [
            (" example.com/a:b ", "https://example.com/a:b"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("3000", "http://localhost:3000"),
            ("[::1]:80", "http://[::1]:80"),
            ("127.0.0.1", "http://127.0.0.1"),
            ("HTTP://a", "HTTP://a"),
            ("./a#1.html", "file:///site/a%231.html"),
        ] {
            assert_eq!(resolve(typed, Some(Path::new("/site"))).unwrap(), url);
        }
        for typed in ["", "two words", "javascript:alert(1)", "chrome://settings"] {
            assert!(resolve(typed, None).is_err(), "{typed}");
        }
    }
}
