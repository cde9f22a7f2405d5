// Linux: a seccomp filter that leaves a stopped service no way to have the kernel wake it, or act for it.
// It is classic BPF, as seccomp(2) describes it.

/** From the kernel's `audit.h` and its tables of system calls. Temporal runs on no other processors. */
const NUMBERS =
  process.arch === 'arm64'
    ? { arch: 0xc00000b7, fcntl: 25, timerCreate: 107, mqNotify: 184 }
    : { arch: 0xc000003e, fcntl: 72, timerCreate: 222, mqNotify: 244 };
const IO_URING_CALLS = [425, 426, 427];
const FIRST_X32_CALL = 0x40000000;
const [F_SETSIG, SIGKILL, SIGCONT, ENOSYS] = [10, 9, 18, 38];

/** The offsets in `struct seccomp_data`. */
const [CALL, ARCH, SECOND_ARGUMENT, THIRD_ARGUMENT] = [0, 4, 24, 32];
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];

type Instruction = [code: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

const ALLOW: Instruction = [RETURN, 0x7fff0000];
/** As on a kernel without the call, which programs are ready for. */
const REFUSE: Instruction = [RETURN, 0x00050000 | ENOSYS];

/** A command gets the part about `fcntl` too, since it could hand a service a file that is set to send a signal. */
export function wakeFilter(isService: boolean): Buffer {
  const refuse = (value: number, test = IF_EQUAL): Instruction[] => [[test, value, 0, 1], REFUSE];
  const goOnIf = (value: number, otherwise: Instruction): Instruction[] => [[IF_EQUAL, value, 1, 0], otherwise];
  const absent = isService ? [NUMBERS.timerCreate, NUMBERS.mqNotify, ...IO_URING_CALLS] : [];
  const program: Instruction[] = [
    // The calls of 32-bit programs have other numbers.
    [LOAD, ARCH],
    ...goOnIf(NUMBERS.arch, REFUSE),
    [LOAD, CALL],
    ...refuse(FIRST_X32_CALL, IF_AT_LEAST),
    ...absent.flatMap((call) => refuse(call)),
    ...goOnIf(NUMBERS.fcntl, ALLOW),
    [LOAD, SECOND_ARGUMENT],
    ...goOnIf(F_SETSIG, ALLOW),
    [LOAD, THIRD_ARGUMENT],
    // The death of one process can wake another.
    ...[SIGCONT, SIGKILL].flatMap((signal) => refuse(signal)),
    ALLOW,
  ];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [at, [code, value, skipIfTrue = 0, skipIfFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * at);
    bytes.set([skipIfTrue, skipIfFalse], 8 * at + 2);
    bytes.writeUInt32LE(value, 8 * at + 4);
  }
  return bytes;
}
