"""Which columns matter: a reconstruction of Zeng et al.'s semi-supervised feature selection."""
