//! The requests on standard input, made readable. rmcp drops a line that it cannot parse, and its sender waits for ever.

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde_json::{Value, json};
use tau_protocol::surrogates;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// The method that stands in for a request that cannot be read. Its params hold the `cause`.
pub const UNREADABLE: &str = "tau/unreadable";
const BUFFER_BYTES: usize = 64 << 10;
/// An id may come last, so a line over the limit is still read. One longer than this passes in pieces, for rmcp to drop.
const MAX_HELD_BYTES: u64 = 4 * DEFAULT_MAX_LINE_LENGTH as u64;

/// Call it on the runtime.
pub fn mended_stdin() -> DuplexStream {
    let (mended, writer) = io::duplex(BUFFER_BYTES);
    tokio::spawn(pass_on(writer));
    mended
}

async fn pass_on(mut writer: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, io::stdin());
    loop {
        let mut line = Vec::new();
        if (&mut input).take(MAX_HELD_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let line = surrogates::mend(&String::from_utf8_lossy(&line));
        writer.write_all(stand_in(&line).unwrap_or(line).as_bytes()).await?;
    }
}

/// For a request that is too long, nested too deeply, or has a number out of range.
fn stand_in(line: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Addressed {
        id: Value,
    }

    let cause = if line.len() > DEFAULT_MAX_LINE_LENGTH {
        format!("it is over the limit of {} MiB", DEFAULT_MAX_LINE_LENGTH >> 20)
    } else {
        serde_json::from_str::<Value>(line).err()?.to_string()
    };
    let Addressed { id } = serde_json::from_str(line).ok()?;
    Some(format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": {"cause": cause}})))
}
