"""What answering is the same for all three models: the loaded model, questions and results."""
