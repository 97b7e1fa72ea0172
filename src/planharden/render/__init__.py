"""Everything that people see, made from reports alone."""
