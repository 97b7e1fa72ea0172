"""Everything that people see. It reads and writes nothing itself."""
