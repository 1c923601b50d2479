//! Seeded streets with truth, seen by a simulated LiDAR.
