"""Which columns matter: a reconstruction of Zeng et al.'s semi-supervised feature selection."""

from iserca.selection.selector import LocalDiscriminativeSelector

__all__ = ["LocalDiscriminativeSelector"]
