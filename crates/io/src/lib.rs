//! Point cloud files, read and written whole.
