//! The particle filter on SE(3) for one instance: the paper's section II-D.
//!
//! In six dimensions, particles that are moved blindly almost never land on a sharp measurement. So
//! a particle's motion is kept as a Gaussian until the update, which weighs it by its Mahalanobis
//! distance to each interpretation and draws from their product (the optimal proposal).

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::Pose;

use crate::{Covariance, Interpretation, MotionModel, Move, Step, Target, Twist, difference, nudged, spread};

/// The prior of a pose that no particle expects, as a share of that of the best-expected one.
const BIRTH: f64 = 0.03;
/// The share of a measurement's covariance that is the same in the next frame, and so never averages out.
const PERSISTENT: f32 = 0.75;
/// Modes within this squared Mahalanobis distance are one: χ² of six dimensions at 95%.
const SAME_MODE: f32 = 12.6;

/// A belief about one instance's pose, which may have several modes.
#[derive(Clone, Debug)]
pub struct ParticleFilter {
    target: Target,
    count: usize,
    particles: Vec<Pose>,
    modes: Vec<Interpretation>,
    /// The motion since the last update, which the particles have not made yet.
    moves: Vec<Move>,
    velocity: Twist,
    seconds: f32,
    random: Pcg64Mcg,
}

/// A Gaussian from which new particles may be drawn, as a twist from an interpretation.
struct Proposal {
    weight: f64,
    mean: Twist,
    /// The index of its covariance in [`Branch::covariances`].
    covariance: usize,
}

/// All that follows from one interpretation being right.
struct Branch {
    measured: Interpretation,
    proposals: Vec<Proposal>,
    covariances: Vec<Covariance>,
}

impl ParticleFilter {
    /// A filter that knows nothing yet, and will hold `count` particles.
    pub fn new(target: Target, count: usize, seed: u64) -> Self {
        let (particles, modes, moves, random) = (Vec::new(), Vec::new(), Vec::new(), Pcg64Mcg::seed_from_u64(seed));
        Self { target, count: count.max(1), particles, modes, moves, velocity: Twist::zeros(), seconds: 0.0, random }
    }

    /// The particles, all of one weight.
    pub fn particles(&self) -> &[Pose] {
        &self.particles
    }

    /// The modes, best first. Their weights add up to 1.
    pub fn modes(&self) -> &[Interpretation] {
        &self.modes
    }

    /// Moves on by `seconds`, in which odometry may have seen the camera move by `now_from_before`.
    pub fn predict(&mut self, model: &dyn MotionModel, seconds: f32, now_from_before: Option<&Pose>) {
        let Some(before) = self.modes.first().map(|mode| mode.pose) else { return };
        if !self.moves.is_empty() {
            self.update(&[]);
        }
        if let Some(motion) = now_from_before {
            self.particles.iter_mut().for_each(|particle| *particle = motion * *particle);
            self.modes.iter_mut().for_each(|mode| mode.pose = motion * mode.pose);
        }
        let centre = &self.target.centre;
        let odometry = now_from_before.map(|motion| difference(&(motion * before), &before, centre));
        let range = (before * centre).coords.norm();
        self.moves = model.moves(&Step { seconds, odometry, velocity: self.velocity, range });
        self.seconds = seconds;
    }

    /// Places to look for an object that has moved: the best mode after each move, then `count` particles after a move in turn.
    pub fn guesses(&mut self, count: usize) -> Vec<Interpretation> {
        let (centre, random) = (&self.target.centre, &mut self.random);
        let roots: Vec<Covariance> = self.moves.iter().map(|step| square_root(&step.covariance)).collect();
        let guess = |from: &Pose, step: &Move, noise: Twist| Interpretation {
            pose: nudged(from, centre, &(step.drift + noise)),
            covariance: step.covariance,
            weight: step.weight,
        };
        let expected = self
            .modes
            .iter()
            .take(1)
            .flat_map(|mode| self.moves.iter().map(|step| guess(&mode.pose, step, Twist::zeros())));
        let particles = self.particles.iter().step_by((self.count / count.max(1)).max(1)).take(count);
        let scattered = particles.zip(self.moves.iter().zip(&roots).cycle());
        expected.chain(scattered.map(|(particle, (step, root))| guess(particle, step, noise(root, random)))).collect()
    }

    /// Fuses the interpretations of all cues in a frame, of which one is taken to be right, and resamples.
    ///
    /// Each is read as the symmetric equivalent nearest to the belief. With none, the particles only spread.
    pub fn update(&mut self, interpretations: &[Interpretation]) {
        let moves = std::mem::take(&mut self.moves);
        let usable = interpretations.iter().filter(|measured| measured.is_usable());
        let mut branches: Vec<Branch> = usable.map(|measured| self.branch(measured, &moves)).collect();
        if branches.is_empty() {
            return self.coast(&moves);
        }
        let anywhere = f64::from(self.target.diameter).powi(-3);
        let birth = BIRTH * branches.iter().map(Branch::weight).fold(anywhere, f64::max);
        branches.iter_mut().for_each(|branch| branch.finish(birth));
        let total: f64 = branches.iter().map(Branch::weight).sum();
        self.resample(&branches, total);

        let before = self.modes.first().map(|mode| mode.pose);
        self.modes = self.merged(branches.iter().map(|branch| branch.mode(&self.target, total)).collect());
        let now = &self.modes[0].pose;
        // A jump to another mode is no speed.
        self.velocity = match before.filter(|before| self.seconds > 0.0 && self.target.separation(now, before) < 0.7) {
            Some(before) => difference(now, &before, &self.target.centre) / self.seconds,
            None => Twist::zeros(),
        };
    }

    fn branch(&self, measured: &Interpretation, moves: &[Move]) -> Branch {
        let separation = |mode: &&Interpretation| self.target.separation(&measured.pose, &mode.pose);
        let nearest = self.modes.iter().min_by(|a, b| separation(a).total_cmp(&separation(b)));
        let pose = nearest.map_or(measured.pose, |mode| self.target.symmetry.nearest(&measured.pose, &mode.pose));
        let offsets: Vec<Twist> = self.particles.iter().map(|at| difference(at, &pose, &self.target.centre)).collect();
        let fresh = measured.covariance * (1.0 - PERSISTENT);
        let mut branch =
            Branch { measured: Interpretation { pose, ..*measured }, proposals: Vec::new(), covariances: Vec::new() };
        // Without a prediction, the particles' own kernel is all their uncertainty.
        let unmoved = [Move { weight: 1.0, drift: Twist::zeros(), covariance: fresh * 0.1 }];
        for step in if moves.is_empty() { &unmoved } else { moves } {
            let Some(sum) = (step.covariance + fresh).cholesky() else { continue };
            let volume: f64 = sum.l_dirty().diagonal().iter().map(|&side| f64::from(side)).product();
            let (precision, peak) = (sum.inverse(), f64::from(step.weight) / volume / offsets.len() as f64);
            let covariance = branch.covariances.len();
            branch.covariances.push(fresh * precision * step.covariance);
            branch.proposals.extend(offsets.iter().map(|offset| {
                let (offset, pull) = (offset + step.drift, precision * (offset + step.drift));
                let weight = peak * f64::from(-0.5 * offset.dot(&pull)).exp();
                Proposal { weight, mean: fresh * pull, covariance }
            }));
        }
        branch
    }

    /// Systematic resampling.
    fn resample(&mut self, branches: &[Branch], total: f64) {
        self.particles.clear();
        let mut reached: f64 = self.random.random();
        for branch in branches {
            let roots: Vec<Covariance> = branch.covariances.iter().map(square_root).collect();
            for proposal in &branch.proposals {
                reached += proposal.weight / total * self.count as f64;
                while self.particles.len() < (reached as usize).min(self.count) {
                    let twist = proposal.mean + noise(&roots[proposal.covariance], &mut self.random);
                    self.particles.push(nudged(&branch.measured.pose, &self.target.centre, &twist));
                }
            }
        }
    }

    /// An unseen object is taken to stay, ever less surely.
    fn coast(&mut self, moves: &[Move]) {
        let covariance: Covariance = moves.iter().map(|step| step.covariance * step.weight).sum();
        let root = square_root(&covariance);
        for particle in &mut self.particles {
            *particle = nudged(particle, &self.target.centre, &noise(&root, &mut self.random));
        }
        self.modes.iter_mut().for_each(|mode| mode.covariance += covariance);
        self.velocity = Twist::zeros();
    }

    /// Joins modes that agree, keeping their mean and covariance, and drops those too light for a particle.
    fn merged(&self, mut modes: Vec<Interpretation>) -> Vec<Interpretation> {
        modes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (centre, mut kept) = (&self.target.centre, Vec::<Interpretation>::new());
        for mode in modes {
            let joined = |other: &Interpretation| {
                let offset = difference(&self.target.symmetry.nearest(&mode.pose, &other.pose), &other.pose, centre);
                let distance = offset.dot(&(other.covariance + mode.covariance).cholesky()?.solve(&offset));
                let (weight, share) = (other.weight + mode.weight, mode.weight / (other.weight + mode.weight));
                let added = mode.covariance + offset * offset.transpose() * (1.0 - share);
                let (pose, covariance) =
                    (nudged(&other.pose, centre, &(offset * share)), other.covariance * (1.0 - share) + added * share);
                (distance < SAME_MODE).then_some(Interpretation { pose, covariance, weight })
            };
            match kept.iter_mut().find_map(|other| Some((joined(other)?, other))) {
                Some((joined, other)) => *other = joined,
                None => kept.extend((kept.is_empty() || mode.weight * self.count as f32 > 0.5).then_some(mode)),
            }
        }
        let total: f32 = kept.iter().map(|mode| mode.weight).sum();
        kept.iter_mut().for_each(|mode| mode.weight /= total);
        kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        kept
    }
}

impl Branch {
    fn weight(&self) -> f64 {
        self.proposals.iter().map(|proposal| proposal.weight).sum()
    }

    /// Adds the chance that the object has just appeared here, and the interpretation's own weight.
    fn finish(&mut self, birth: f64) {
        self.proposals.push(Proposal { weight: birth, mean: Twist::zeros(), covariance: self.covariances.len() });
        self.covariances.push(self.measured.covariance * (1.0 - PERSISTENT));
        self.proposals.iter_mut().for_each(|proposal| proposal.weight *= f64::from(self.measured.weight));
    }

    /// The mean and covariance of the proposals, which are free of the particles' sampling noise.
    fn mode(&self, target: &Target, total: f64) -> Interpretation {
        let weight = self.weight();
        let (mut mean, mut square) = (Twist::zeros(), self.measured.covariance * PERSISTENT);
        for proposal in self.proposals.iter().filter(|proposal| proposal.weight > weight * 1e-7) {
            let share = (proposal.weight / weight) as f32;
            mean += proposal.mean * share;
            square += (self.covariances[proposal.covariance] + proposal.mean * proposal.mean.transpose()) * share;
        }
        let covariance = square - mean * mean.transpose();
        Interpretation {
            pose: nudged(&self.measured.pose, &target.centre, &mean),
            covariance: (covariance + covariance.transpose()) / 2.0,
            weight: (weight / total) as f32,
        }
    }
}

impl Interpretation {
    pub(crate) fn is_usable(&self) -> bool {
        let sum = self.weight + self.covariance.sum() + self.pose.translation.vector.sum() + self.pose.rotation.w;
        self.weight > 0.0 && sum.is_finite()
    }
}

fn square_root(covariance: &Covariance) -> Covariance {
    (covariance + spread(1e-6, 1e-6)).cholesky().map(|factor| factor.l()).unwrap_or_default()
}

fn noise(root: &Covariance, random: &mut Pcg64Mcg) -> Twist {
    root * Twist::from_fn(|_, _| random.sample(StandardNormal))
}
