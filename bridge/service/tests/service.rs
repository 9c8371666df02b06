//! The library against a server that the test plays.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, mpsc};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tau_protocol::methods::system::{Ping, Version};
use tau_protocol::{Event, RpcError};
use tau_service::Service;

struct Server(BufReader<UnixStream>, JoinHandle<std::io::Result<()>>);

impl Server {
    fn with(build: impl FnOnce(Service) -> Service) -> Self {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let service = build(Service::on(theirs).unwrap());
        Self(BufReader::new(ours), thread::spawn(|| service.run()))
    }

    fn send(&mut self, message: Value) {
        self.0.get_mut().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&(&mut self.0).lines().next().unwrap().unwrap()).unwrap()
    }
}

#[test]
fn calls_cross_in_both_directions_and_finish_in_any_order() {
    let mut server = Server::with(|service| service.method(|version: Version, call| call.call(&version)));
    let asked = [1, 2].map(|id| {
        server.send(json!({"id": id, "method": "system.version", "params": {}, "origin": {"surface_id": "surface:7"}}));
        server.receive()
    });
    assert_eq!(asked[0]["caller"], "surface:7");
    server.send(json!({"id": asked[1]["id"], "result": "second"}));
    assert_eq!(server.receive(), json!({"jsonrpc": "2.0", "id": 2, "result": "second"}));
    server.send(json!({"id": asked[0]["id"], "error": {"code": -32001, "message": "gone"}}));
    assert_eq!(server.receive(), json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32001, "message": "gone"}}));
}

#[test]
fn every_call_is_answered_whatever_goes_wrong() {
    let mut server = Server::with(|service| {
        service.method_in_order(|_: Ping, _| panic!("as planned")).method(|_: Version, _| Ok("x".repeat(17 << 20)))
    });
    let calls = [
        ("system.ping", json!({}), -32603),
        ("system.ping", json!({"verbose": 3}), -32602),
        ("system.version", json!({}), -32007),
        ("other", json!({}), -32601),
    ];
    for (method, params, code) in calls {
        server.send(json!({"id": 1, "method": method, "params": params}));
        assert_eq!(server.receive()["error"]["code"], code);
    }
}

#[test]
fn a_cancellation_and_the_end_of_the_stream_both_wake_a_call() {
    let (report, woken) = mpsc::channel();
    let mut server = Server::with(|service| {
        service.method(move |_: Version, call| {
            let (wake, waiting) = mpsc::channel();
            call.on_cancel(move || wake.send(()).unwrap());
            waiting.recv().unwrap();
            report.send(call.is_cancelled()).unwrap();
            Err(RpcError::cancelled("nobody hears this"))
        })
    });
    [1, 2].into_iter().for_each(|id| server.send(json!({"id": id, "method": "system.version", "params": {}})));
    server.send(json!({"method": "cancel", "params": {"id": 1}}));
    assert!(woken.recv().unwrap());
    drop(server.0);
    assert!(woken.recv().unwrap());
    server.1.join().unwrap().unwrap();
}

#[test]
fn a_listener_may_call_the_server_and_a_slow_one_learns_what_it_missed() {
    let (report, heard) = mpsc::channel();
    let totals = Mutex::new((0, 0));
    let mut server = Server::with(|service| {
        let link = service.link();
        let on_event = move |event| assert!(matches!(event, Event::Bell { .. }) && link.call(&Version {}).is_ok());
        service.on_event(on_event).on_output(move |output| {
            let mut totals = totals.lock().unwrap();
            *totals = (totals.0 + output.text.len(), totals.1 + output.missed as usize);
            if output.ended {
                report.send(*totals).unwrap();
            }
        })
    });
    server.send(json!({"method": "event", "params": {"type": "bell", "surface_id": "surface:1"}}));
    let asked = server.receive();
    for piece in 1..=12 {
        let params = json!({"surface_id": "surface:1", "text": "x".repeat(1 << 20), "ended": piece == 12});
        server.send(json!({"method": "output", "params": params}));
    }
    server.send(json!({"id": asked["id"], "result": ""}));
    assert_eq!(heard.recv().unwrap(), (10 << 20, 2 << 20));
}
