//! `outsider FOLDER KEY` checks a copy of a log: `checkpoint`, `tile/…`, an `earlier` checkpoint with its
//! `consistency` proof, and the proofs in `inclusion/INDEX`. A proof is its hashes, end to end.

use std::error::Error;
use std::fs;

use signed_note::{Note, StandardVerifier, VerifierList};
use tlog_tiles::{
    Checkpoint, Hash, Tile, TileHashReader, TileReader, check_record, check_tree, prove_record, record_hash,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Folder;

/// C2SP leaves the height out of the path, and calls data tiles `entries`.
fn path(tile: &Tile) -> String {
    tile.path().replace("tile/8/", "tile/").replace("data", "entries")
}

impl TileReader for Folder {
    fn height(&self) -> u8 {
        8
    }

    fn read_tiles(&self, tiles: &[Tile]) -> Result<Vec<Vec<u8>>, tlog_tiles::Error> {
        Ok(tiles.iter().map(|tile| fs::read(path(tile)).unwrap_or_default()).collect())
    }

    fn save_tiles(&self, _: &[Tile], _: &[Vec<u8>]) {}
}

fn open(file: &str, key: &str) -> Outcome<Checkpoint> {
    let note = Note::from_bytes(&fs::read(file)?)?;
    note.verify(&VerifierList::new(vec![Box::new(StandardVerifier::new(key)?)]))?;
    Ok(Checkpoint::from_bytes(note.text()).map_err(|error| error.to_string())?)
}

fn proof(file: impl AsRef<std::path::Path>) -> Outcome<Vec<Hash>> {
    Ok(fs::read(file)?.as_chunks().0.iter().copied().map(Hash).collect())
}

fn leaves(size: u64) -> Outcome<Vec<Hash>> {
    let mut leaves = Vec::new();
    for number in 0..size.div_ceil(256) {
        let bundle = fs::read(path(&Tile::new(8, 0, number, (size - number * 256).min(256) as u32, true)))?;
        let mut rest = &bundle[..];
        while let Some((length, after)) = rest.split_first_chunk() {
            let (entry, after) =
                after.split_at_checked(u16::from_be_bytes(*length).into()).ok_or("a bundle is cut off")?;
            leaves.push(record_hash(entry));
            rest = after;
        }
    }
    Ok(leaves)
}

fn main() -> Outcome<()> {
    let [_, folder, key] = &std::env::args().collect::<Vec<_>>()[..] else { return Err("outsider FOLDER KEY".into()) };
    std::env::set_current_dir(folder)?;
    let (checkpoint, earlier) = (open("checkpoint", key)?, open("earlier", key)?);
    let (size, root) = (checkpoint.size(), *checkpoint.hash());
    let (tiles, leaves) = (TileHashReader::new(size, root, &Folder), leaves(size)?);
    for (index, leaf) in (0..).zip(&leaves) {
        check_record(&prove_record(size, index, &tiles)?, size, root, index, *leaf)?;
    }
    check_tree(&proof("consistency")?, size, root, earlier.size(), *earlier.hash())?;
    let files: Vec<_> = fs::read_dir("inclusion")?.collect::<Result<_, _>>()?;
    for file in &files {
        let index: usize = file.file_name().to_string_lossy().parse()?;
        check_record(&proof(file.path())?, size, root, index as u64, leaves[index])?;
    }
    println!("{} entries, {} proofs of inclusion, consistent from {}", leaves.len(), files.len(), earlier.size());
    Ok(())
}
