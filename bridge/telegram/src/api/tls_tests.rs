//! Handshakes with a server on loopback, whose self-signed certificate is for 127.0.0.1 and guards nothing.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, ServerConnection, StreamOwned, SupportedProtocolVersion};
use ureq::tls::Certificate;

use super::*;

const CERTIFICATE: &[u8] = include_bytes!("loopback-certificate.der");
const KEY: &[u8] = include_bytes!("loopback-key.der");
const TOKEN: &str = "7:made-up-for-tests";

/// What `getMe` gives, and the request's first line as the server read it.
fn call(host: &str, roots: Option<RootCerts>, version: &'static SupportedProtocolVersion) -> (String, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let api_url = format!("https://{host}:{}", listener.local_addr().unwrap().port());
    let config = ServerConfig::builder_with_provider(ciphers()).with_protocol_versions(&[version]).unwrap();
    let (chain, key) = (vec![CertificateDer::from(CERTIFICATE)], PrivatePkcs8KeyDer::from(KEY).into());
    let config = Arc::new(config.with_no_client_auth().with_single_cert(chain, key).unwrap());
    let server = thread::spawn(move || {
        let stream = StreamOwned::new(ServerConnection::new(config).unwrap(), listener.accept()?.0);
        let (mut stream, mut request) = (BufReader::new(stream), Vec::new());
        stream.read_until(b'}', &mut request)?;
        let body = r#"{"ok":true,"result":{"username":"bot"}}"#;
        write!(stream.get_mut(), "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        stream.get_mut().flush()?;
        io::Result::Ok(String::from_utf8_lossy(&request).lines().next().unwrap_or_default().to_owned())
    });
    let (settings, token) = (Telegram { api_url, ..Telegram::default() }, Token::parse(TOKEN).unwrap());
    let api = match roots {
        Some(roots) => Api::trusting(roots, &settings, token),
        None => Api::new(&settings, token),
    };
    (api.username().unwrap_or_else(|failure| failure.to_string()), server.join().unwrap().unwrap_or_default())
}

#[test]
fn the_token_goes_only_to_a_server_with_a_trusted_certificate_for_its_name() {
    let trusted = || Some(RootCerts::new_with_certs(&[Certificate::from_der(CERTIFICATE)]));
    for version in [&TLS12, &TLS13] {
        assert_eq!(call("127.0.0.1", trusted(), version), ("bot".into(), format!("POST /bot{TOKEN}/getMe HTTP/1.1")));
        for (host, roots, cause) in [("127.0.0.1", None, "UnknownIssuer"), ("localhost", trusted(), "not valid for")] {
            let (failure, request) = call(host, roots, version);
            assert!(failure.contains(cause) && request.is_empty(), "{failure}; {request}");
        }
    }
}
