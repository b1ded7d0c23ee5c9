web: linklens serve --host ${HOST:-0.0.0.0} --port $PORT $([ -n "$LINKLENS_PASSWORD" ] || echo --read-only)
