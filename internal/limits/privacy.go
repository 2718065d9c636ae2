package limits

// CredentialFileBytes is how much of a file of credentials is searched for them.
const CredentialFileBytes = 1 << 20
