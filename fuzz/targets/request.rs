//! A line on the socket. Whatever it is, its answer is one line of JSON, and params that are read can be sent on.

#![no_main]

use serde_json::value::RawValue;
use tau_protocol::wire::{self, Incoming, Rejected, Request};
use tau_protocol::{Method, RpcError};

fn read<M: Method>(request: &Request) -> Result<(), RpcError> {
    let mut line = Vec::new();
    wire::write_request(&mut line, Some(1), &request.parse_params::<M>()?);
    let Incoming::Single(Ok(again)) = wire::parse(&line) else { panic!("tau cannot read its own request") };
    again.parse_params::<M>().unwrap();
    Ok(())
}

fn read_params(request: &Request) -> Result<(), RpcError> {
    macro_rules! by_name {
        ($($method:ty),*) => {$(
            if request.method == <$method>::NAME {
                return read::<$method>(request);
            }
        )*};
    }
    tau_protocol::for_each_method!(by_name);
    Err(RpcError::not_found(request.method.clone()))
}

fn answer(request: Result<Request, Rejected>, out: &mut Vec<u8>) {
    match request {
        Ok(request) => {
            let outcome = read_params(&request);
            request.reply_to.inspect(|to| wire::write_reply(out, to, &outcome));
        }
        Err(rejected) => wire::write_error(out, &rejected.reply_to, &rejected.error),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in bytes.split(|&byte| byte == b'\n') {
        let mut out = Vec::new();
        match wire::parse(line) {
            Incoming::Blank => {}
            Incoming::Single(request) => answer(request, &mut out),
            Incoming::Batch(requests) => {
                let mut replies = Vec::new();
                requests.into_iter().for_each(|request| answer(request, &mut replies));
                wire::write_batch(&mut out, &replies);
            }
        }
        if !out.is_empty() {
            assert_eq!(out.iter().position(|&byte| byte == b'\n'), Some(out.len() - 1));
            serde_json::from_slice::<&RawValue>(&out).unwrap();
        }
    }
});
