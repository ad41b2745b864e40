"""What a list of edits asserts: each row's group, the declared groups and the links."""
