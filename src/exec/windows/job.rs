//! A job object: all of one program's processes, which end with it or with casejudge.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use windows_sys::Win32::Foundation::{FILETIME, HANDLE};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::*;

use crate::base::caps;

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// The standard library does not give out the first thread, which `ResumeThread` would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub struct Job {
    job: OwnedHandle,
    pub leader: Child,
}

#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    /// What is resident now, or the most that any one process has had.
    pub memory_bytes: u64,
    pub processes: u64,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    ids: [usize; 2 * caps::TASKS as usize],
}

impl Job {
    /// The program is in the job before its first step. It gets no Ctrl-C of its own.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: null asks for no name and no attributes.
        let job = owned(unsafe { CreateJobObjectW(std::ptr::null(), std::ptr::null()) })?;
        let mut leader =
            command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let (own, process, size) =
            (job.as_raw_handle(), leader.as_raw_handle(), size_of_val(&limits));
        // SAFETY: both handles are open, and the structure is the one that its class is defined with.
        let has_started = unsafe {
            SetInformationJobObject(
                own,
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size as u32,
            ) != 0
                && AssignProcessToJobObject(own, process) != 0
                && NtResumeProcess(process) >= 0
        };
        if !has_started {
            let error = io::Error::last_os_error();
            let _ = leader.kill();
            return Err(error);
        }
        Ok(Self { job, leader })
    }

    pub fn has_ended_within(&self, patience: Duration) -> bool {
        // SAFETY: the handle is open.
        unsafe {
            WaitForSingleObject(self.leader.as_raw_handle(), patience.as_millis() as u32) == 0
        }
    }

    pub fn usage(&self) -> Usage {
        let mut members = Members { assigned: 0, listed: 0, ids: [0; _] };
        let mut total = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query(JobObjectBasicProcessIdList, &mut members);
        self.query(JobObjectBasicAccountingInformation, &mut total);
        let others = members
            .ids
            .iter()
            .take(members.listed as usize)
            .filter(|&&id| id as u32 != self.leader.id());
        let open = |&id: &usize| {
            // SAFETY: the call takes numbers only.
            owned(unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id as u32) })
        };
        let others = Vec::from_iter(others.flat_map(open));
        let (mut ticks, mut resident, mut peak) = (0, 0, 0);
        for process in
            others.iter().map(|other| other.as_raw_handle()).chain([self.leader.as_raw_handle()])
        {
            let [mut born, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
            let mut memory = PROCESS_MEMORY_COUNTERS::default();
            // SAFETY: the handle is open, and each pointer is to a live local of the right type.
            unsafe {
                GetProcessTimes(process, &mut born, &mut ended, &mut kernel, &mut user);
                K32GetProcessMemoryInfo(process, &mut memory, size_of_val(&memory) as u32);
            }
            let whole = |time: FILETIME| {
                u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)
            };
            ticks += whole(kernel) + whole(user);
            (resident, peak) =
                (resident + memory.WorkingSetSize, peak.max(memory.PeakWorkingSetSize));
        }
        // The job's own count covers the processes that are gone.
        let ticks = ticks.max((total.TotalKernelTime + total.TotalUserTime) as u64);
        Usage {
            cpu: Duration::from_nanos(100 * ticks),
            memory_bytes: resident.max(peak) as u64,
            processes: members.assigned.into(),
        }
    }

    fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let (answer, size) = (std::ptr::from_mut(answer).cast(), size_of::<T>() as u32);
        // SAFETY: the call writes at most `size` bytes, and both structures are plain numbers.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                class,
                answer,
                size,
                std::ptr::null_mut(),
            )
        };
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }
}

fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    match handle.is_null() {
        true => Err(io::Error::last_os_error()),
        // SAFETY: it has just been opened, and nothing else holds it.
        false => Ok(unsafe { OwnedHandle::from_raw_handle(handle) }),
    }
}
