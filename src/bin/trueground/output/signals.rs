//! Cleans up when the process is told to stop, or runs out of memory.

/// Runs `clean_up` on another thread, and then lets the signal end the process, so that a shell's loop stops too.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no signals")]
pub fn before_termination(clean_up: fn()) {
    use libc::{SIGABRT, SIGINT, SIGTERM, SIGXFSZ};

    let is_default = |&signal: &libc::c_int| {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action = std::mem::zeroed::<libc::sigaction>();
            libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
                && action.sa_sigaction == libc::SIG_DFL
        }
    };
    // Under `nohup` a hang-up has to stay ignored, and a profiler keeps its timer.
    let caught = fatal_signals().filter(is_default).chain([SIGINT, SIGTERM, SIGXFSZ, SIGABRT]);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(caught) else { return };
    let watch = move || {
        // With SIGXFSZ caught, a write beyond `ulimit -f` fails as one to a full disk does.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        clean_up();
        if signal == SIGABRT && crate::memory::tell_of_refusal() {
            signal_hook::low_level::exit(1);
        }
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
        _ = signal_hook::low_level::raise(signal);
    };
    if std::thread::Builder::new().stack_size(1 << 18).spawn(watch).is_ok() {
        // An abort ends the process as soon as its handler returns, so that waits for the other thread.
        // SAFETY: `sleep` may be called in a signal's handler.
        _ = unsafe { signal_hook::low_level::register(SIGABRT, || _ = libc::sleep(5)) };
    }
}

/// Those that end a process by default, and are no fault of its own.
#[cfg(unix)]
fn fatal_signals() -> impl Iterator<Item = libc::c_int> {
    use libc::{SIGALRM, SIGHUP, SIGPROF, SIGQUIT, SIGSYS, SIGTRAP, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};

    let all = [SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGSYS, SIGTRAP]
        .into_iter();
    #[cfg(target_os = "linux")]
    let all =
        all.chain([libc::SIGIO, libc::SIGPWR, libc::SIGSTKFLT]).chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    all
}

/// Runs `clean_up` on another thread at Ctrl-C, and then ends the process.
#[cfg(windows)]
pub fn before_termination(clean_up: fn()) {
    _ = ctrlc::set_handler(move || {
        clean_up();
        std::process::exit(130);
    });
}
