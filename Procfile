web: linklens serve --host ${HOST:-0.0.0.0} --port $PORT --read-only
