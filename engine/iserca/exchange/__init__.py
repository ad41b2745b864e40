"""Links and labels that come from other people, and the results that go to them."""
