//! The transitive dependencies of chunks.

use rustc_hash::FxHashSet;

use super::bytecode::{Chunk, ChunkId, Dependency};
use super::machine::MachineId;
use crate::base::source::Span;
use crate::base::symbol::Symbol;

/// The dependencies of `roots` and of the chunks reachable from them, except those on chunks.
pub fn collect_reachable(
    chunks: &[Chunk],
    roots: impl IntoIterator<Item = ChunkId>,
) -> Vec<(Dependency, Span)> {
    let reachable = collect_reachable_chunks(chunks, roots);
    let dependencies = reachable.into_iter().flat_map(|chunk| &chunk.dependencies);
    dependencies
        .filter(|(dependency, _)| !matches!(dependency, Dependency::Chunk(_)))
        .copied()
        .collect()
}

fn collect_reachable_chunks(
    chunks: &[Chunk],
    roots: impl IntoIterator<Item = ChunkId>,
) -> Vec<&Chunk> {
    let mut visited = FxHashSet::default();
    let mut worklist: Vec<_> = roots.into_iter().filter(|&root| visited.insert(root)).collect();
    let mut reachable = Vec::new();
    while let Some(id) = worklist.pop() {
        let chunk = &chunks[id.0 as usize];
        reachable.push(chunk);
        worklist.extend(chunk.dependencies.iter().filter_map(
            |&(dependency, _)| match dependency {
                Dependency::Chunk(next) if visited.insert(next) => Some(next),
                _ => None,
            },
        ));
    }
    reachable
}

/// The machines among `dependencies`, in declaration order.
pub fn collect_machines(dependencies: &[(Dependency, Span)]) -> Vec<MachineId> {
    let mentioned = dependencies.iter().filter_map(|(dependency, _)| match dependency {
        Dependency::Machine(machine) => Some(*machine),
        _ => None,
    });
    let mut machines: Vec<_> = mentioned.collect();
    machines.sort();
    machines.dedup();
    machines
}

/// For each chunk, whether its result can change while a scene plays.
pub fn find_state_readers(chunks: &[Chunk]) -> Vec<bool> {
    mark_callers(chunks.iter().map(|chunk| &chunk.dependencies[..]), |index| {
        let mut dependencies = chunks[index].dependencies.iter();
        dependencies.any(|(dependency, _)| !matches!(dependency, Dependency::Chunk(_)))
    })
}

/// For each chunk's `dependencies`, whether it reaches a chunk whose index satisfies `predicate`.
pub fn mark_callers<'a>(
    dependencies: impl ExactSizeIterator<Item = &'a [(Dependency, Span)]>,
    predicate: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut callers = vec![Vec::new(); dependencies.len()];
    for (index, own) in dependencies.enumerate() {
        for (dependency, _) in own {
            if let Dependency::Chunk(callee) = dependency {
                callers[callee.0 as usize].push(index);
            }
        }
    }
    let mut worklist = Vec::from_iter((0..callers.len()).filter(|&index| predicate(index)));
    let mut is_marked = vec![false; callers.len()];
    while let Some(index) = worklist.pop() {
        if !std::mem::replace(&mut is_marked[index], true) {
            worklist.extend(&callers[index]);
        }
    }
    is_marked
}

impl super::Program {
    /// The names of the elements that the picture `root` and its components declare.
    pub fn collect_element_names(&self, root: ChunkId) -> FxHashSet<Symbol> {
        let sites = collect_reachable_chunks(&self.chunks, [root])
            .into_iter()
            .flat_map(|chunk| &chunk.sites);
        sites.filter_map(|site| site.name).collect()
    }

    /// The machines that the chunk `root` transitively depends on.
    pub fn find_machines_used_by(&self, root: ChunkId) -> Vec<MachineId> {
        collect_machines(&collect_reachable(&self.chunks, [root]))
    }
}
