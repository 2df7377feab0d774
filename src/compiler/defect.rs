//! What a compiler may get wrong in device code. The page of each rule that names one has the details.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// A launch crashes on an absent optional argument, and `present` is wrong in a kernel.
    AbsentArgument,
    /// A reduction over an array crashes or is wrong.
    ArrayReduction,
    /// A `map` of a component does not send its bounds, and changes its parent.
    ComponentMap,
    /// `target update` fails on a component, or changes its parent.
    ComponentUpdate,
    /// Each use of what a Cray pointer points to calls the Fortran runtime.
    CrayPointer,
    /// All lanes of a wavefront enter a `critical` together, and a named one does not link.
    CriticalLanes,
    /// Some loop constructs reject CYCLE.
    Cycle,
    /// Some forms of `declare target` mark the wrong thing, and none is known in another file.
    DeclareTarget,
    /// `default(private)` does not reach into a BLOCK or an ASSOCIATE construct.
    DefaultInBlock,
    /// A directive that moves data cannot have `depend`.
    DependOnTransfer,
    /// `use_device_addr` and `use_device_ptr` leave some variables with their host address.
    DeviceAddress,
    /// DO CONCURRENT on the device loses `reduce` and results, and goes wrong inside a kernel.
    DoConcurrent,
    /// Bindings and procedure pointers hold addresses on the host, and a bound call beside a kernel is rejected.
    DynamicCall,
    /// An array of run-time size cannot live on a thread's stack.
    DynamicStack,
    /// An array of no elements counts as neither present nor allocated on the device.
    EmptyArray,
    /// Alias tags are wrong in a procedure that is inlined twice with its arguments exchanged.
    ExchangedArguments,
    /// `firstprivate` fails on a kernel, and for arrays and records.
    Firstprivate,
    /// Array temporaries come from the device's small heap.
    HeapTemporaries,
    /// A kernel cannot call an internal procedure that uses variables of its host.
    HostAssociation,
    /// `ordered` is ignored.
    IgnoredOrder,
    /// Static schedules are ignored.
    IgnoredSchedule,
    /// A kernel cannot index a named constant with a variable.
    IndexedConstant,
    /// `collapse` needs a perfect, rectangular nest.
    IrregularCollapse,
    /// `lastprivate` and `linear` are rejected or wrong.
    LastValue,
    /// `requires` is rejected after a device construct in an earlier unit of the file.
    LateRequires,
    /// A `loop` under `teams` may run on one thread of a team, or whole in every team.
    LoopUnderTeams,
    /// Data that one construct maps twice comes back only if the first clause says so.
    MapOrder,
    /// There is no `atomic compare`, and no atomic access to a `complex(8)`.
    MissingAtomics,
    /// A worksharing loop has no barrier at its end.
    MissingBarrier,
    /// The device lacks some functions of the C library, and complex division.
    MissingMath,
    /// A loop whose `parallel` is inside another loses iterations.
    NestedParallel,
    /// The device has no Fortran runtime, and compiled code calls it all the same.
    NoRuntime,
    /// The `parallel` regions in a `distribute` loop are skipped.
    ParallelInDistribute,
    /// Private variables lack the default values of their types.
    PrivateDefaults,
    /// A bare `target` cannot have `private`.
    PrivateOnTarget,
    /// A launch copies a record that is on the device already.
    RecordCopiedAgain,
    /// A reduction over a record is wrong.
    RecordReduction,
    /// Some hints, and some spellings of a clause, are rejected.
    RejectedClauses,
    /// `target update` takes every section for contiguous.
    SectionUpdate,
    /// Device code cannot hold `sections`.
    Sections,
    /// Some directives miss the allocatable components of a record, or crash on them.
    ShallowRecord,
    /// A kernel gets only the first character of a string of up to 8.
    ShortString,
    /// A statement beside a `distribute` loop crashes the compiler.
    StatementBesideLoop,
    /// A `parallel` whose `if` is false goes wrong.
    SwitchedOffParallel,
    /// Device code cannot hold tasks.
    Tasks,
    /// All threads run the statements beside a `parallel`.
    TeamCodeOnAllThreads,
    /// The threads of a `parallel` each get their own copy of a variable of the team.
    UnsharedLocals,
    /// `workdistribute` is rejected under `target teams`, and crashes on allocatable arrays.
    Workdistribute,
}
