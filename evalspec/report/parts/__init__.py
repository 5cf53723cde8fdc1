"""The parts of every report, one file each: results in, a section out."""
