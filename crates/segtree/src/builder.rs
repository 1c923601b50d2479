//! Union-find that records its sets at each level as the nodes of a tree.

use std::cmp::Reverse;

use crate::{Form, Node, SegmentTree};

/// Builds a [`SegmentTree`] from joins, finest level first.
#[derive(Clone, Debug)]
pub struct TreeBuilder {
    leader: Vec<u32>,
    /// A set is a list that starts at its leader. Joining appends, so every set stays in one piece.
    next: Vec<u32>,
    last: Vec<u32>,
    size: Vec<u32>,
    /// The size at which each leader's set was last recorded.
    recorded_size: Vec<u32>,
    /// The leaders at the end of the previous level.
    leaders: Vec<u32>,
    segments: Vec<Segment>,
    level: usize,
    min_points: usize,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    first: u32,
    size: u32,
    level: usize,
}

impl TreeBuilder {
    /// Starts with each of `point_count` points alone. Segments under `min_points` get no node.
    pub fn new(point_count: usize, min_points: usize) -> Self {
        let own: Vec<u32> = (0..point_count as u32).collect();
        Self {
            leader: own.clone(),
            next: own.clone(),
            last: own.clone(),
            size: vec![1; point_count],
            recorded_size: vec![0; point_count],
            leaders: own,
            segments: Vec::new(),
            level: 0,
            min_points,
        }
    }

    /// Puts two points into one segment, from the current level up.
    ///
    /// # Panics
    /// If there is no such point.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader_of(a), self.leader_of(b));
        if a == b {
            return;
        }
        let (large, small) = if self.size[a] >= self.size[b] { (a, b) } else { (b, a) };
        self.leader[small] = large as u32;
        self.size[large] += self.size[small];
        self.next[self.last[large] as usize] = small as u32;
        self.last[large] = self.last[small];
    }

    /// A point that stands for the current segment of `point`.
    #[inline]
    pub fn leader_of(&mut self, mut point: usize) -> usize {
        while self.leader[point] as usize != point {
            self.leader[point] = self.leader[self.leader[point] as usize];
            point = self.leader[point] as usize;
        }
        point
    }

    /// The current segment of each point. Segments are numbered from 0 in order of their first point.
    pub fn labels(&mut self) -> Vec<u32> {
        let (points, mut label_of_leader, mut count) = (0..self.leader.len(), vec![None; self.leader.len()], 0);
        let label = |point| {
            *label_of_leader[self.leader_of(point)].get_or_insert_with(|| {
                count += 1;
                count - 1
            })
        };
        points.map(label).collect()
    }

    /// Records the segments that have changed, and starts the next level.
    pub fn close_level(&mut self) {
        self.leaders.retain(|&point| self.leader[point as usize] == point);
        for &first in &self.leaders {
            let size = self.size[first as usize];
            if size as usize >= self.min_points && size != self.recorded_size[first as usize] {
                self.recorded_size[first as usize] = size;
                self.segments.push(Segment { first, size, level: self.level });
            }
        }
        self.level += 1;
    }

    /// The tree of the closed levels.
    pub fn finish(mut self) -> SegmentTree {
        self.leaders.retain(|&point| self.leader[point as usize] == point);
        let mut order = Vec::with_capacity(self.leader.len());
        let mut place = vec![0; self.leader.len()];
        for &leader in &self.leaders {
            let list = std::iter::successors(Some(leader), |&point| Some(self.next[point as usize]));
            for point in list.take(self.size[leader as usize] as usize) {
                place[point as usize] = order.len() as u32;
                order.push(point);
            }
        }
        self.segments.sort_unstable_by_key(|segment| (place[segment.first as usize], Reverse(segment.size)));

        let mut nodes: Vec<Node> = Vec::with_capacity(self.segments.len());
        for segment in self.segments {
            let start = place[segment.first as usize] as usize;
            let mut earlier = std::iter::successors(nodes.len().checked_sub(1), |&node| nodes[node].parent);
            let parent = earlier.find(|&node| start < nodes[node].span.end);
            nodes.push(Node {
                parent,
                level: segment.level,
                span: start..start + segment.size as usize,
                form: Form::default(),
            });
        }
        SegmentTree { nodes, order }
    }
}
