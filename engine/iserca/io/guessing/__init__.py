"""What cells mean: numbers as people write them, then each column's kind, then its role."""
