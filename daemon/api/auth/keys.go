package auth

// NewKey makes a token that this package does not keep, and so never admits.
// Whoever keeps its hash decides what it is good for.
func NewKey() (secret, keyHash string) {
	secret = newSecret()
	return secret, hash(secret)
}

// KeyHash returns the hash that [NewKey] gave with a secret.
func KeyHash(secret string) string { return hash(secret) }
