npustat-jobs(1) "npu-pmu"

; SPDX-License-Identifier: MIT

# NAME

npustat-jobs - follow accelerator jobs, or list those in flight

# SYNOPSIS

*npustat jobs* [*-e* _event_,...] [*-p* _pid_] [*-n* _count_] [_option_...]++
*npustat jobs --running* [_option_...]

# DESCRIPTION

Prints a line for each job that you may see as it finishes, until interrupted: its
end, device, engine, owner, number, queue and busy times, status and name. Jobs that
come faster than they can be printed are counted as lost.

The status is *ok*, *failed:* and the error's name, or *untimed* for a job that the
observer could not follow.

# OPTIONS

*-e*, *--events* _event_,...
	Add each job's counts of these events.

*-p*, *--pid* _pid_
	Only this process and its descendants. Stop when it ends.

*-n*, *--count* _count_
	Stop after so many jobs.

*--running*
	List the jobs that are running, and then each context's 16 oldest that wait,
	with their owner, cgroup and age. A hung job is one that keeps getting older.

*--device* _device_
	Only this device, by name or number.

*--class* *npu*|*gpu*
	Only the devices of that class.

*--json*, *--csv*
	Print an object or a record for each job. With *--running*, JSON is one object
	whose *jobs* is a list.

# SEE ALSO

*npustat*(1), *npustat-events*(1), *npustat-policy*(1)
