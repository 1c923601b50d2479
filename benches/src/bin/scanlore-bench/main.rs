//! Prints the tables of docs/benchmarks.md. `cargo xtask bench` sets up the peers and runs it.

#![allow(clippy::print_stdout, reason = "the tables are its output")]

mod files;
mod peers;
mod quality;
mod recognition;
mod search;
mod speed;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use scanlore_bench::{Set, data_folder};

use peers::Programs;

#[derive(Debug, Parser)]
struct Args {
    /// The tables to print [default: all]
    tables: Vec<Table>,
    /// A folder of clouds with .label files, or a SemanticKITTI sequence [default: each of $SCANLORE_DATA/lidar]
    #[arg(long = "set", value_name = "DIR")]
    sets: Vec<PathBuf>,
    #[command(flatten)]
    programs: Programs,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, ValueEnum)]
enum Table {
    Generated,
    Quality,
    Robustness,
    Transfer,
    Ablation,
    Speed,
    Files,
    Poses,
    Selection,
    Tracking,
    Views,
    Stereo,
    Scenarios,
    Search,
}

fn main() -> Result<()> {
    let Args { tables, sets, programs } = Args::parse();
    let tables = if tables.is_empty() { Table::value_variants() } else { &tables };
    let needs_clouds = tables.iter().any(|table| (Table::Quality..=Table::Speed).contains(table));
    let folders = if !needs_clouds || !sets.is_empty() { sets } else { default_sets()? };
    let sets: Vec<Set> = folders.iter().map(|folder| Set::read(folder)).collect::<Result<_>>()?;
    let largest = || sets.iter().max_by_key(|set| set.samples.len()).context("there is no set");
    for table in tables {
        println!("\n## {table:?}");
        match table {
            Table::Generated => quality::generated()?,
            Table::Quality => quality::beside_the_peer(&sets, &programs)?,
            Table::Robustness => quality::robustness(largest()?)?,
            Table::Transfer => quality::transfer(largest()?)?,
            Table::Ablation => quality::ablation(&sets)?,
            Table::Speed => speed::beside_the_peers(&sets, &programs)?,
            Table::Files => files::beside_the_peers(&programs)?,
            Table::Poses => recognition::poses(&programs)?,
            Table::Selection => recognition::selection()?,
            Table::Tracking => recognition::tracking()?,
            Table::Views => recognition::views()?,
            Table::Stereo => recognition::stereo()?,
            Table::Scenarios => search::scenarios()?,
            Table::Search => search::search()?,
        }
    }
    Ok(())
}

fn default_sets() -> Result<Vec<PathBuf>> {
    let lidar = data_folder()?.join("lidar");
    let entries = std::fs::read_dir(&lidar).with_context(|| lidar.display().to_string())?;
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    Ok(folders)
}

/// Starts a Markdown table.
fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
