//! Runs a kernel: places workgroups on compute units, and steps their wavefronts in the order of modelled time.

use crate::access::{Access, Footprint, Reach, Space};
use crate::cache::{Hierarchy, Port};
use crate::decode::{Action, Decoder, Instruction};
use crate::image::{Descriptor, Image};
use crate::memory::{Memory, POISON};
use crate::model::{BRANCH_TAKEN, ISSUE, LDS_LATENCY, Model, SCALAR_LATENCY, SIMDS, SLEEP};
use crate::profile::{Counts, Launch, Profile};
use crate::wave::{EXEC, LANES, Wave};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

const LDS_BYTES: usize = 1 << 16;
/// Where the timing model places scratch, beyond any real address.
const SCRATCH_BASE: u64 = 1 << 56;

/// HSA's kernel dispatch packet.
#[repr(C)]
pub struct Dispatch {
    pub header: u16,
    setup: u16,
    group_size: [u16; 4],
    grid_size: [u32; 3],
    scratch_bytes: u32,
    lds_bytes: u32,
    descriptor: u64,
    arguments: u64,
    reserved: u64,
    pub completion_signal: u64,
}

pub struct Chip {
    pub model: Model,
    pub memory: Memory,
    pub images: Vec<Image>,
    pub profile: Profile,
    decoder: Decoder,
    /// For each image's address, its instructions by word, decoded when first reached.
    code: HashMap<u64, Vec<Option<Box<Instruction>>>>,
    hierarchy: Hierarchy,
    clock: u64,
}

#[derive(Clone, Default)]
struct Unit {
    simds: [Port; SIMDS],
    addresses: Port,
    lds: Port,
}

struct Running {
    wave: Wave,
    /// When its pending vector accesses, and its other accesses, complete.
    pending: [VecDeque<u64>; 2],
}

/// A place for one workgroup on a compute unit.
#[derive(Default)]
struct Slot {
    waves: Vec<Running>,
    lds: Vec<u8>,
    alive: usize,
    at_barrier: Vec<usize>,
    /// The latest time at which a wavefront reached a barrier or its end.
    latest: u64,
}

enum Pause {
    Yield,
    Barrier,
    End,
}

struct Run<'a> {
    model: Model,
    dispatch: &'a Dispatch,
    memory: &'a Memory,
    decoder: &'a Decoder,
    code_start: u64,
    code: &'a mut [Option<Box<Instruction>>],
    hierarchy: &'a mut Hierarchy,
    units: Vec<Unit>,
    counts: Counts,
    footprint: Footprint,
}

impl Dispatch {
    fn threads(&self) -> u32 {
        self.group_size[0].into()
    }

    fn teams(&self) -> u32 {
        self.grid_size[0] / self.threads()
    }

    fn waves(&self) -> usize {
        (self.threads() as usize).div_ceil(LANES)
    }

    /// How many workgroups fit on a compute unit.
    fn groups_per_unit(&self) -> usize {
        let kernel = Descriptor::at(self.descriptor);
        let per_simd = (512 / kernel.vector_registers()).min(800 / kernel.scalar_registers()).min(8);
        let barriers = if self.waves() > 1 { 16 } else { 32 };
        (SIMDS * per_simd / self.waves()).min(LDS_BYTES / self.lds_bytes.max(1) as usize).min(barriers)
    }

    /// A wavefront in the initial state of LLVM's AMDGPUUsage.
    fn start_wave(&self, team: u32, index: usize) -> Running {
        let kernel = Descriptor::at(self.descriptor);
        let entry = self.descriptor.wrapping_add_signed(kernel.entry_offset);
        let mut wave =
            Wave::new(entry, kernel.vector_registers(), kernel.first_accumulator(), self.scratch_bytes.into());
        let inputs = [
            (0, 4),
            (self as *const Self as u64, 2),
            (0, 2),
            (self.arguments, 2),
            (0, 2),
            (0, 2),
            (self.scratch_bytes.into(), 1),
        ];
        let mut next = 0;
        for (_, (value, words)) in inputs.into_iter().enumerate().filter(|(bit, _)| kernel.properties >> bit & 1 != 0) {
            wave.set_pair(next, value);
            next += words;
        }
        let system = (kernel.rsrc2 >> 1 & 31) as usize;
        wave.scalars[system..system + 5].fill(0);
        wave.scalars[system] = if kernel.rsrc2 >> 7 & 1 != 0 { team } else { 0 };
        wave.vectors[0] = std::array::from_fn(|lane| (index * LANES + lane) as u32);
        wave.set_pair(EXEC, u64::MAX >> ((index + 1) * LANES).saturating_sub(self.threads() as usize));
        Running { wave, pending: Default::default() }
    }
}

impl Chip {
    pub fn new() -> Self {
        let model = Model::from_environment();
        let (decoder, hierarchy) = (Decoder::new(model.arch), Hierarchy::new(model));
        Self {
            model,
            memory: Memory::new(),
            images: Vec::new(),
            profile: Profile::new(),
            decoder,
            code: HashMap::new(),
            hierarchy,
            clock: 0,
        }
    }

    pub fn launch(&mut self, dispatch: &Dispatch) {
        let name = |address| {
            self.images
                .iter()
                .find_map(|image| image.symbol_at(address))
                .map_or("?", |symbol| symbol.name.trim_end_matches(".kd"))
        };
        let (kernel, fit) = (name(dispatch.descriptor), dispatch.groups_per_unit());
        if fit == 0 || dispatch.grid_size[1..] != [1, 1] {
            crate::fault(format_args!(
                "{kernel}: the grid has several dimensions, or a workgroup does not fit a compute unit"
            ));
        }
        let (code_start, bytes) = self.memory.allocation(dispatch.descriptor).expect("a loaded kernel");
        self.hierarchy.start_kernel();
        let mut run = Run {
            model: self.model,
            dispatch,
            memory: &self.memory,
            decoder: &self.decoder,
            code_start,
            code: self.code.entry(code_start).or_insert_with(|| (0..bytes / 4).map(|_| None).collect()),
            hierarchy: &mut self.hierarchy,
            units: vec![Unit::default(); self.model.units],
            counts: Counts::default(),
            footprint: Footprint::default(),
        };
        let end = run
            .all(self.clock)
            .unwrap_or_else(|(pc, why)| crate::fault(format_args!("{why}\n  in {}, kernel {kernel}", name(pc))));
        let microseconds = (end - self.clock) as f64 / self.model.megahertz;
        let (teams, threads, waves_per_unit) = (dispatch.teams(), dispatch.threads(), fit * dispatch.waves());
        let mode = self.images.iter().find_map(|image| image.execution_mode(kernel)).unwrap_or(0);
        self.profile.record(Launch { kernel, mode, microseconds, teams, threads, waves_per_unit, counts: &run.counts });
        self.clock = end;
    }
}

impl Run<'_> {
    /// Runs every workgroup. Returns when the last ends, or where and why the kernel faults.
    fn all(&mut self, start: u64) -> Result<u64, (u64, String)> {
        let dispatch = self.dispatch;
        let count = (self.model.units * dispatch.groups_per_unit()).min(dispatch.teams() as usize);
        let mut slots: Vec<Slot> = (0..count).map(|_| Slot { latest: start, ..Default::default() }).collect();
        let mut teams = 0..dispatch.teams();
        // Among wavefronts that are ready together the last goes first, so that code that relies on their order fails.
        let mut ready = BinaryHeap::new();
        let mut refill = |ready: &mut BinaryHeap<_>, slot: &mut Slot, place: usize| {
            let Some(team) = teams.next() else { return };
            slot.waves = (0..dispatch.waves()).map(|index| dispatch.start_wave(team, index)).collect();
            slot.lds = POISON.to_le_bytes().repeat(dispatch.lds_bytes.div_ceil(4) as usize);
            slot.alive = slot.waves.len();
            ready.extend((0..slot.alive).map(|index| (Reverse(slot.latest), place, index)));
        };
        slots.iter_mut().enumerate().for_each(|(place, slot)| refill(&mut ready, slot, place));
        while let Some((Reverse(mut now), place, index)) = ready.pop() {
            let slot = &mut slots[place];
            match self.step(slot, place, index, &mut now).map_err(|why| (slot.waves[index].wave.pc, why))? {
                Pause::Yield => {
                    ready.push((Reverse(now), place, index));
                    continue;
                }
                Pause::Barrier => slot.at_barrier.push(index),
                Pause::End => slot.alive -= 1,
            }
            slot.latest = slot.latest.max(now);
            if slot.alive == 0 {
                refill(&mut ready, slot, place);
            } else if slot.at_barrier.len() == slot.alive {
                ready.extend(slot.at_barrier.drain(..).map(|index| (Reverse(slot.latest), place, index)));
            }
        }
        Ok(slots.iter().map(|slot| slot.latest).max().unwrap_or(start))
    }

    /// Runs one wavefront until another may have to go first. A wavefront issues an instruction every four cycles,
    /// and shares its SIMD's vector unit with the others.
    fn step(&mut self, slot: &mut Slot, place: usize, index: usize, now: &mut u64) -> Result<Pause, String> {
        let (unit, resident) = (place % self.model.units, place / self.model.units * slot.waves.len() + index);
        let Running { wave, pending } = &mut slot.waves[index];
        let (start, mut vector_cycles) = (*now, 0);
        let pause = loop {
            let known = self
                .code
                .get_mut((wave.pc.wrapping_sub(self.code_start) / 4) as usize)
                .ok_or("a jump leaves the program's code")?;
            let it: &Instruction = match known {
                Some(it) => it,
                None => known.insert(Box::new(self.decoder.decode(wave.pc)?)),
            };
            let is_first = *now == start;
            if !is_first && matches!(it.action, Action::Access(Access { space, .. }) if space != Space::Scalar) {
                break Pause::Yield;
            }
            let next = wave.pc + it.bytes;
            wave.pc = next;
            *now += ISSUE;
            match it.action {
                Action::Scalar(compute) => {
                    compute(wave, it);
                    self.counts.scalar += 1;
                    *now += if wave.pc == next { 0 } else { BRANCH_TAKEN };
                }
                Action::Vector(compute, cycles) => {
                    compute(wave, it);
                    self.counts.vector += 1;
                    vector_cycles += cycles;
                    *now += u64::from(cycles) - ISSUE;
                }
                Action::Access(access) => {
                    let reach = &mut Reach { memory: self.memory, lds: &mut slot.lds, footprint: &mut self.footprint };
                    access.run(wave, it, reach).map_err(|why| format!("{why}\n  at `{}`", it.text))?;
                    let scratch = SCRATCH_BASE
                        + (resident * self.model.units + unit) as u64
                            * wave.scratch_bytes.next_multiple_of(4)
                            * LANES as u64;
                    let (issued, done) = self.time_access(&access, unit, scratch, *now);
                    *now = issued;
                    pending[0].extend((!matches!(access.space, Space::Scalar | Space::Lds)).then_some(done));
                    pending[1].extend(matches!(access.space, Space::Scalar | Space::Lds | Space::Flat).then_some(done));
                    // The counters have six and four bits.
                    *now = retire(pending, [63, 15]).max(*now);
                }
                Action::Wait(vector, other) => {
                    let done = retire(pending, [vector, other]);
                    if done > *now {
                        let issued = self.units[unit].simds[resident % SIMDS].serve(start, vector_cycles.into());
                        *now = done.max(issued);
                        return Ok(Pause::Yield);
                    }
                }
                Action::Sleep => {
                    *now += SLEEP;
                    break Pause::Yield;
                }
                Action::Barrier => break Pause::Barrier,
                Action::End => {
                    *now = retire(pending, [0, 0]).max(*now);
                    break Pause::End;
                }
                Action::Trap => return Err("the kernel trapped".into()),
            }
        };
        if vector_cycles > 0 {
            *now = self.units[unit].simds[resident % SIMDS].serve(start, vector_cycles.into()).max(*now);
        }
        Ok(pause)
    }

    /// Returns when the wavefront may go on after the access that it just made, and when that access completes.
    fn time_access(&mut self, access: &Access, unit: usize, scratch_start: u64, now: u64) -> (u64, u64) {
        let Footprint { global: lines, scratch } = &mut self.footprint;
        let words = access.bytes.div_ceil(4) * access.parts as u64;
        if access.space == Space::Scalar {
            lines.clear();
            self.counts.scalar_loads += 1;
            return (now, now + SCALAR_LATENCY);
        }
        if access.space == Space::Lds || lines.is_empty() && scratch.is_empty() {
            self.counts.lds += 1;
            return (now, self.units[unit].lds.serve(now, 2.0 * words as f64) + LDS_LATENCY);
        }
        *if scratch.is_empty() { &mut self.counts.global } else { &mut self.counts.scratch } += 1;
        // A whole word is one entry of the footprint, and anything else an entry for each byte.
        self.counts.scratch_bytes += scratch.len() as u64 * if access.bytes < 4 { 1 } else { 4 };
        lines.extend(scratch.drain(..).map(|offset| scratch_start + offset));
        let shift = self.model.line_bytes.ilog2();
        lines.iter_mut().for_each(|address| *address >>= shift);
        lines.sort_unstable();
        // Addresses are checked for 16 lanes a cycle if each takes a word, or else for 4, and for one line a cycle.
        let cycles = lines.chunk_by(u64::eq).count().max(if words == 1 { 4 } else { 16 });
        let checked = self.units[unit].addresses.serve(now, cycles as f64);
        let requests = lines.chunk_by(u64::eq).map(|same| (same[0], same.len() as u64 / (2 * words)));
        let done = requests
            .map(|(line, lanes)| self.hierarchy.request(unit, line, lanes, access.kind, now, &mut self.counts))
            .max();
        lines.clear();
        (now, done.unwrap_or(now).max(checked + crate::model::L1_LATENCY))
    }
}

/// Waits until at most `most` accesses of each kind are pending, and returns when that is.
fn retire(pending: &mut [VecDeque<u64>; 2], most: [usize; 2]) -> u64 {
    let oldest = |(queue, most): (&mut VecDeque<u64>, usize)| queue.drain(..queue.len().saturating_sub(most)).max();
    pending.iter_mut().zip(most).filter_map(oldest).max().unwrap_or(0)
}
