"""Turns linked AMDGPU IR into x86-64 IR whose kernels launch through sim.c."""

import re

KERNEL = re.compile(r"^define .*amdgpu_kernel void @(\w+)\((.*)\) ", re.MULTILINE)
DECLARATION = re.compile(r"declare .*?(@[\w.]+)\(")
UNDEFINED = re.compile(r"^declare (?!extern_weak).*?@(?!llvm\.|__ocml_)(\w+)\(", re.MULTILINE)
MATH_CALL = re.compile(r"@__ocml_(\w+)_f(32|64)")
PRIVATE_LOAD = re.compile(r"^  (%[\w.]+) = load ptr addrspace\(5\), (.*?, align \d+).*$", re.MULTILINE)
PRIVATE_STORE = re.compile(r"^  store ptr addrspace\(5\) (%[\w.]+), (.*?, align \d+).*$", re.MULTILINE)
MISSING_FROM_LIBM = {"pown": "sim_pown"}
SUBSTITUTIONS = [
    (r"^(target (datalayout|triple)|attributes #|@llvm\.(compiler\.)?used|!llvm\.module\.flags).*$", ""),
    (r"amdgpu_kernel void @(\w+)", r"void @\1_body"),
    (r",? addrspace\(\d+\)(?=$|, !)| addrspace\(\d+\)| syncscope\(\"[^\"]*\"\)| immarg| #\d+(?=[ ,]|$)", ""),
    (r"\baddrspacecast\b", "bitcast"),
    (r"^declare hidden ", "declare "),
]


def undefined_functions(ir: str) -> list[str]:
    """Names the functions that a real device link would fail on."""
    return UNDEFINED.findall(ir)


def retarget(ir: str) -> str:
    launchers = [launcher(name, parameters.count("%")) for name, parameters in KERNEL.findall(ir)]
    ir = narrow_private_pointers(ir)
    for pattern, replacement in SUBSTITUTIONS:
        ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
    ir = re.sub(r"@llvm\.amdgcn\.([\w.]+)", lambda call: "@sim_" + call[1].replace(".", "_"), ir)
    ir = MATH_CALL.sub(libm_name, ir)
    return "\n".join([without_repeated_declarations(ir), "declare void @sim_launch(ptr, ptr, ptr, ptr)", *launchers])


def narrow_private_pointers(ir: str) -> str:
    """A pointer into a thread's stack takes 32 bits of memory, and the offsets in the IR rely on that."""

    def load(access: re.Match[str]) -> str:
        bits = f"%loaded{access.start()}"
        return f"  {bits} = load i32, {access[2]}\n  {access[1]} = inttoptr i32 {bits} to ptr"

    def store(access: re.Match[str]) -> str:
        bits = f"%stored{access.start()}"
        return f"  {bits} = ptrtoint ptr {access[1]} to i32\n  store i32 {bits}, {access[2]}"

    return PRIVATE_STORE.sub(store, PRIVATE_LOAD.sub(load, ir))


def libm_name(call: re.Match[str]) -> str:
    return "@" + MISSING_FROM_LIBM.get(call[1], call[1]) + ("f" if call[2] == "32" else "")


def without_repeated_declarations(ir: str) -> str:
    seen: set[str] = set()
    lines = []
    for line in ir.splitlines():
        if declared := DECLARATION.match(line):
            if declared[1] in seen:
                continue
            seen.add(declared[1])
        lines.append(line)
    return "\n".join(lines)


def launcher(kernel: str, count: int) -> str:
    """Defines the function that libomptarget calls, and the entry that each simulated thread runs."""
    parameters = ", ".join(f"ptr %a{i}" for i in range(count))
    slots = [f"%slot{i} = getelementptr ptr, ptr %args, i64 {i}" for i in range(count)]
    loads = "\n".join(f"{slot}\n%a{i} = load ptr, ptr %slot{i}" for i, slot in enumerate(slots))
    stores = "\n".join(f"{slot}\nstore ptr %a{i}, ptr %slot{i}" for i, slot in enumerate(slots))
    return f"""
@{kernel}_name = private constant [{len(kernel) + 1} x i8] c"{kernel}\\00"
define private void @{kernel}_entry(ptr %args) {{
{loads}
call void @{kernel}_body({parameters})
ret void
}}
define void @{kernel}({parameters}) {{
%args = alloca ptr, i64 {count}
{stores}
call void @sim_launch(ptr @{kernel}_entry, ptr %args, ptr @{kernel}_kernel_environment, ptr @{kernel}_name)
ret void
}}
"""
