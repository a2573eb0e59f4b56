//! Keeps a simulated run on one core.
//!
//! The runner and the doubles' thread only ever take turns. On two cores each request wakes an idle core
//! twice, which is slow on a virtual machine. `docs/performance.md` has the figures.

/// Holds this thread, and those that it starts later, to the core that it is on.
#[cfg(target_os = "linux")]
pub fn stay_on_this_core() {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let (core, mut only) = (sched_getcpu(), CpuSet::new());
    if core < CpuSet::MAX_CPU {
        only.set(core);
        // A refusal costs only time.
        let _ = sched_setaffinity(None, &only);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn stay_on_this_core() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::thread;

    use rustix::thread::sched_getaffinity;

    #[test]
    fn a_thread_started_later_shares_the_one_core() {
        let cores = || sched_getaffinity(None).unwrap();
        let pinned = thread::spawn(move || {
            super::stay_on_this_core();
            (cores(), thread::spawn(cores).join().unwrap())
        });
        let (own, later) = pinned.join().unwrap();
        assert_eq!(own.count(), 1);
        assert_eq!(own, later);
    }
}
