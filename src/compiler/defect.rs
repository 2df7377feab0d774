//! What a compiler may get wrong in device code. The page of each rule that names one has the details.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// A reduction over an array crashes or is wrong.
    ArrayReduction,
    /// A `map` of a component does not send its bounds, and changes its parent.
    ComponentMap,
    /// `target update` fails on a component, or changes its parent.
    ComponentUpdate,
    /// Some loop constructs reject CYCLE.
    Cycle,
    /// `default(private)` does not reach into a BLOCK or an ASSOCIATE construct.
    DefaultInBlock,
    /// A directive that moves data cannot have `depend`.
    DependOnTransfer,
    /// An array of run-time size cannot live on a thread's stack.
    DynamicStack,
    /// Alias tags are wrong in a procedure that is inlined twice with its arguments exchanged.
    ExchangedArguments,
    /// `firstprivate` fails on a kernel, and for arrays and records.
    Firstprivate,
    /// Array temporaries come from the device's small heap.
    HeapTemporaries,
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
    /// A `loop` under `teams` may run on one thread of a team, or whole in every team.
    LoopUnderTeams,
    /// A worksharing loop has no barrier at its end.
    MissingBarrier,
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
    /// Some hints, and some spellings of a clause, are rejected.
    RejectedClauses,
    /// Device code cannot hold `sections`.
    Sections,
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
}
