"""What a prediction rests on: attention, and the measured effect of each fact."""
