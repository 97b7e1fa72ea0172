"""What a person's word does to a finding."""
