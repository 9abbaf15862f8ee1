# Fill in the address and the App's id, and put the three files that this names beside it.
public_url: https://proofmill.example.com
database: postgres://proofmill@postgres/proofmill
redis: redis://redis:6379
forges:
  - kind: github
    app_id: 12345
    private_key_file: app.pem
    webhook_secret_file: webhook.secret
agents:
  default: {kind: claude, key_file: anthropic.key}
