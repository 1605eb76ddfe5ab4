/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How drvload tells the board a job's length, in fields that each driver passes to its hardware
 * unread. A length of 0 cycles is a job that never ends. Jobs with no mark, as Mesa's are, take
 * the board's default time.
 */
#ifndef _NPUVM_BOARD_JOB_H
#define _NPUVM_BOARD_JOB_H

/*
 * ethosu    The stream starts with two commands of this code, for the low word and the high one.
 * v3d       A list's start, or a dispatch's sixth word, is the high word << 12 | BOARD_JOB_MARK.
 *           The list's end, or the seventh word, is the low word.
 * panfrost  The job chain's address is BOARD_JOB_MARK << 48 | the length.
 * rocket    The task has 2 * (BOARD_JOB_MARK + 1) commands, and their address is the length.
 * etnaviv   The stream starts with a NOP whose low bits are BOARD_JOB_MARK, and then the length.
 * lima      The vertex list starts at BOARD_JOB_MARK, and the tile heap ends at the length.
 */
#define BOARD_ETHOSU_USER_WORD 0x40a0
#define BOARD_JOB_MARK	       0xc1d

#endif /* _NPUVM_BOARD_JOB_H */
