//! Matches elements across the states of a sample.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::scene_graph::node::NodeId;
use crate::scene_graph::tree::SceneTree;

/// One element across consecutive states: each state's index, and the element's node in it.
pub type NodeTrack = SmallVec<(usize, NodeId), 2>;

/// The index of `state` in `track`.
pub fn index_in_track(track: &NodeTrack, state: usize) -> Option<usize> {
    state.checked_sub(track[0].0).filter(|&index| index < track.len())
}

/// Matches children across states by identity. An exiting child stays after its old neighbour.
pub fn match_children(trees: &[&SceneTree], parent: &NodeTrack) -> Vec<NodeTrack> {
    let node = |(state, id): (usize, NodeId)| &trees[state][id];
    let children =
        |index: usize| node(parent[index]).children.iter().map(move |&id| (parent[index].0, id));
    let identities = |index| children(index).map(|child| node(child).identity);
    let mut tracks: Vec<NodeTrack> = children(0).map(|child| NodeTrack::from([child])).collect();
    for index in 1..parent.len() {
        let is_alive = |track: &NodeTrack| {
            track.last().is_some_and(|&(state, _)| state == parent[index - 1].0)
        };
        if identities(index).eq(identities(index - 1)) {
            let alive = tracks.iter_mut().filter(|track| is_alive(track));
            alive.zip(children(index)).for_each(|(track, child)| track.push(child));
            continue;
        }
        let mut unmatched: FxHashMap<u64, SmallVec<usize, 1>> = FxHashMap::default();
        for (at, track) in tracks.iter().enumerate().rev().filter(|(_, track)| is_alive(track)) {
            unmatched.entry(node(track[0]).identity).or_default().push(at);
        }
        let mut ranks = vec![None; tracks.len()];
        for (rank, child) in children(index).enumerate() {
            match unmatched.get_mut(&node(child).identity).and_then(|same| same.pop()) {
                Some(at) => {
                    tracks[at].push(child);
                    ranks[at] = Some(rank + 1);
                }
                None => {
                    tracks.push(NodeTrack::from([child]));
                    ranks.push(Some(rank + 1));
                }
            }
        }
        let mut neighbour = 0;
        let mut order = |rank: Option<usize>| {
            neighbour = rank.unwrap_or(neighbour);
            (neighbour, rank.is_none())
        };
        let mut ranked: Vec<_> = ranks.into_iter().map(&mut order).zip(tracks).collect();
        ranked.sort_by_key(|&(order, _)| order);
        tracks = ranked.into_iter().map(|(_, track)| track).collect();
    }
    tracks
}
