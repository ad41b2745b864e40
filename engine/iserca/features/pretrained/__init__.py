"""How pretrained encoders are fetched and run."""
