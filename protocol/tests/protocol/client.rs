//! The client against a scripted server that drops connections.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::Value;
use tau_protocol::methods::{events, surface, system, workspace};
use tau_protocol::{Cancel, Client, ClientError, ErrorCode, Event, Method, SurfaceId};

/// Answers one request on each connection with the next script, then hangs up. Returns the requests.
fn serve(scripts: &'static [&str]) -> (Client, JoinHandle<Vec<Value>>) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("s");
    let listener = UnixListener::bind(&path).unwrap();
    let server = thread::spawn(move || {
        let (mut requests, mut last_stream) = (Vec::new(), None);
        for script in scripts {
            drop(last_stream.take());
            let (mut stream, _) = listener.accept().unwrap();
            let mut line = String::new();
            BufReader::new(&stream).read_line(&mut line).unwrap();
            requests.push(serde_json::from_str(&line).unwrap());
            stream.write_all(script.as_bytes()).unwrap();
            last_stream = Some(stream);
        }
        // The socket goes first, so that the client finds no server after the last hang-up.
        drop(dir);
        requests
    });
    (Client::connect(path).unwrap(), server)
}

#[test]
fn a_missing_or_stale_socket_means_no_server() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("s");
    assert!(matches!(Client::connect(&path), Err(ClientError::NoServer(_))));
    drop(UnixListener::bind(&path).unwrap());
    assert!(matches!(Client::connect(&path), Err(ClientError::NoServer(_))));
}

#[test]
fn a_read_goes_on_after_losing_the_server_even_in_mid_reply() {
    let (mut client, _) = serve(&["", r#"{"id":2,"resu"#, "{\"id\":3,\"result\":\"tau 1\"}\n"]);
    assert_eq!(client.call(&system::Version {}).unwrap(), "tau 1");
}

#[test]
fn a_change_is_never_repeated_but_the_next_call_reconnects() {
    let (mut client, server) = serve(&["", "{\"id\":2,\"result\":null}\n"]);
    let error = client.call(&workspace::Next {}).unwrap_err();
    assert_eq!(error.code(), Some(ErrorCode::Interrupted));
    assert!(error.to_string().contains("may or may not have happened"));
    assert_eq!(client.call(&workspace::Current {}).unwrap(), None);
    assert_eq!(server.join().unwrap()[1]["method"], "workspace.current");
}

#[test]
fn a_resumed_wait_gets_only_the_time_that_is_left() {
    let wait = surface::Wait { exit: true, timeout_ms: Some(1000), ..Default::default() };
    assert_eq!(wait.resumed(Duration::from_millis(400)).unwrap().timeout_ms, Some(600));
    assert_eq!(wait.resumed(Duration::from_secs(9)).unwrap().timeout_ms, Some(1));

    let (mut client, server) = serve(&["", "{\"id\":2,\"result\":{\"exit\":{\"signal\":9}}}\n"]);
    assert_eq!(client.call(&wait).unwrap().exit.unwrap().status(), Some(137));
    assert_eq!(server.join().unwrap()[1]["params"]["exit"], true);
}

#[test]
fn a_subscription_reports_the_gap_goes_on_and_ends_with_the_server() {
    const ONE_BELL: &str = concat!(
        "{\"id\":1,\"result\":\"OK\"}\n",
        "{\"method\":\"event\",\"params\":{\"type\":\"bell\",\"surface_id\":\"surface:1\"}}\n"
    );
    let (client, _) = serve(&[ONE_BELL, ONE_BELL]);
    let seen: Vec<Event> = client.subscribe(events::Subscribe::default()).unwrap().map(Result::unwrap).collect();
    let bell = Event::Bell { surface_id: SurfaceId(1) };
    assert!(matches!(&seen[..], [first, Event::Dropped { .. }, last] if *first == bell && *last == bell), "{seen:?}");
}

#[test]
fn cancelling_ends_a_call_that_waits_and_refuses_the_next() {
    let dir = tempfile::tempdir().unwrap();
    let (listener, cancel) = (UnixListener::bind(dir.path().join("s")).unwrap(), Cancel::default());
    let mut client = Client::connect(dir.path().join("s")).unwrap().cancelled_by(&cancel);
    let calls = thread::spawn(move || [(); 2].map(|()| client.call(&system::Version {}).unwrap_err().code()));
    let mut requests = BufReader::new(listener.accept().unwrap().0).lines();
    requests.next().unwrap().unwrap();
    cancel.cancel();
    assert_eq!(calls.join().unwrap(), [Some(ErrorCode::Cancelled); 2]);
    assert!(requests.next().is_none());
}
