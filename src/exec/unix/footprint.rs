//! Keeps the helper small, since Linux starts a child's peak memory from its parent's.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether the helper has touched more of its pages than starting a program takes.
static HAS_GROWN: AtomicBool = AtomicBool::new(true);

pub fn note_growth() {
    HAS_GROWN.store(true, Relaxed);
}

/// Forgets those pages.
pub fn shed_memory() {
    static UNCHANGED: OnceLock<Vec<Range<usize>>> = OnceLock::new();
    if !HAS_GROWN.swap(false, Relaxed) || !cfg!(target_os = "linux") {
        return;
    }
    for pages in UNCHANGED.get_or_init(unchanged_file_pages) {
        // SAFETY: these are read-only pages of a file, which come back the same when used.
        unsafe { libc::madvise(pages.start as *mut c_void, pages.len(), libc::MADV_DONTNEED) };
    }
    // 5 resets the recorded peak.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

/// Our code and constants, without what the loader wrote to before it made it read-only.
fn unchanged_file_pages() -> Vec<Range<usize>> {
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap_or_default();
    let (mut found, mut current) = (Vec::new(), None);
    for line in maps.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [range, "r-xp" | "r--p", _, _, _, file, ..] if file.starts_with('/') => {
                let mut ends = range.split('-').flat_map(|end| usize::from_str_radix(end, 16));
                current = ends.next().zip(ends.next());
            }
            ["Anonymous:", size, _] => {
                found.extend(current.take().filter(|_| size == "0").map(|(start, end)| start..end))
            }
            _ => {}
        }
    }
    found.iter().for_each(divide);
    found
}

/// One touch brings back up to two megabytes around it, but never beyond its own mapping.
/// Advice on every other stretch splits a mapping into small ones.
fn divide(pages: &Range<usize>) {
    // A very large file gets longer stretches, since each mapping costs time.
    let stretch = (pages.len() / 1024).max(16 << 10).next_multiple_of(rustix::param::page_size());
    for start in pages.clone().step_by(2 * stretch) {
        // SAFETY: this advice only steers reading ahead.
        unsafe {
            libc::madvise(start as *mut c_void, stretch.min(pages.end - start), libc::MADV_RANDOM)
        };
    }
}
