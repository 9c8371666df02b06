//! The screenshot service: reads styled cells from the server, and draws them as a PNG. It needs no display.

mod canvas;
pub mod file;
mod paint;
mod shapes;
mod text;

use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, thread};

use tau_protocol::RpcError;
use tau_protocol::methods::cells::{Cells, Picture, ReadScreen, ReadSurface, Screenshot};
use tau_service::{Call, Result, Service};

use canvas::Metrics;
use text::Fonts;

const SCALES: RangeInclusive<f64> = 0.5..=4.0;
/// A picture takes three bytes a pixel while it is drawn.
const MAX_PIXELS: u64 = 64_000_000;
/// How long a program gets to finish the frame that it is drawing.
const FRAME_PATIENCE: Duration = Duration::from_millis(200);
const FRAME_PAUSE: Duration = Duration::from_millis(2);

pub fn serve(service: Service) -> io::Result<()> {
    let fonts = Mutex::new(Fonts::default());
    service.method(move |request, call| take(&request, call, &fonts)).run()
}

fn take(request: &Screenshot, call: &Call, fonts: &Mutex<Fonts>) -> Result<Picture> {
    let scale = Some(request.scale.unwrap_or(1.0)).filter(|scale| SCALES.contains(scale));
    let metrics = Metrics::at(scale.ok_or_else(|| RpcError::invalid_params("scale: it lies between 0.5 and 4"))?);
    let cells = read(request, call)?;
    let destination = file::destination(request.output.as_deref(), call.origin.cwd.as_deref())?;
    let (width, height) =
        (u32::from(cells.size.cols) * metrics.width as u32, u32::from(cells.size.rows) * metrics.height as u32);
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        let limit = MAX_PIXELS / 1_000_000;
        return Err(RpcError::limit(format!("{width}x{height} is over the limit of {limit} million pixels")));
    }
    // Holding the lock also keeps one picture in memory at a time.
    let mut fonts = tau_service::lock(fonts);
    if call.is_cancelled() {
        return Err(RpcError::cancelled("the caller has gone"));
    }
    let canvas = paint::paint(&cells, metrics, &mut fonts);
    let subject = cells.surface_id.map_or("window".to_owned(), |id| id.to_string().replace(':', "-"));
    let path = destination.save(&subject, |file| canvas.write_png(file))?;
    Ok(Picture { path, width, height, surface_id: cells.surface_id, cropped: cells.surface_id.is_some(), window_id: 0 })
}

fn read(request: &Screenshot, call: &Call) -> Result<Cells> {
    let began = Instant::now();
    loop {
        let cells = match request.full_window {
            true => call.call(&ReadScreen { workspace_id: request.workspace_id })?,
            false => call.call(&ReadSurface { surface_id: request.surface_id })?,
        };
        if !cells.mid_frame || began.elapsed() > FRAME_PATIENCE {
            return Ok(cells);
        }
        thread::sleep(FRAME_PAUSE);
    }
}
