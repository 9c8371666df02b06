//! The time of day.

/// Now, as times go over the socket: in milliseconds since 1970.
pub fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// The seconds by which local time is ahead of UTC, at a moment in seconds since 1970.
pub fn utc_offset(moment: i64) -> i64 {
    // SAFETY: all zeroes is a valid `tm`, and both pointers are to locals.
    unsafe {
        let mut local: libc::tm = std::mem::zeroed();
        libc::localtime_r(&(moment as _), &mut local);
        local.tm_gmtoff as _
    }
}
