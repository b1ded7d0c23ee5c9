"""What training is the same for all three models: settings, sampling and the loop."""
