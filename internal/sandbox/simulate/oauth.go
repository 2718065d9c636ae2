package simulate

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
)

// inventOAuth answers the requests by which a client finds an authorization server and gets a token from
// it: RFC 8414, RFC 7591, RFC 8628 and RFC 6749. It returns nil for any other request.
func inventOAuth(q Request, location string, v inventor) []byte {
	origin := "https://" + v.host
	switch {
	case strings.Contains(location, "/.well-known/openid-configuration"),
		strings.Contains(location, "/.well-known/oauth-authorization-server"):
		return fmt.Appendf(nil, authorizationServer, origin)
	case strings.Contains(location, "/.well-known/oauth-protected-resource"):
		return fmt.Appendf(nil, `{"resource":%q,"authorization_servers":[%[1]q]}`, origin)
	case bytes.Contains(q.Body, []byte("grant_type=")), bytes.Contains(q.Body, []byte(`"grant_type"`)),
		strings.Contains(q.Target, "grant_type="):
		return inventToken(q, origin)
	case bytes.Contains(q.Body, []byte(`"redirect_uris"`)):
		return []byte(`{"client_id":"example-client","redirect_uris":["http://localhost/callback"]}`)
	case bytes.Contains(q.Body, []byte("client_id")) && strings.Contains(location, "device"):
		return fmt.Appendf(nil, deviceAuthorization, origin)
	}
	return nil
}

const (
	authorizationServer = `{"issuer":"%s","authorization_endpoint":"%[1]s/oauth/authorize",` +
		`"token_endpoint":"%[1]s/oauth/token","device_authorization_endpoint":"%[1]s/oauth/device",` +
		`"registration_endpoint":"%[1]s/oauth/register","end_session_endpoint":"%[1]s/oauth/logout",` +
		`"jwks_uri":"%[1]s/oauth/keys","response_types_supported":["code"],"subject_types_supported":["public"],` +
		`"id_token_signing_alg_values_supported":["RS256"],"code_challenge_methods_supported":["S256"]}`
	deviceAuthorization = `{"device_code":"example-device-code","user_code":"EXAMPLE",` +
		`"verification_uri":"%s/device","expires_in":900,"interval":1}`
)

// clientsRefreshToken renews a grant in which no user logged in.
const clientsRefreshToken = "example-client-refresh-token"

// withoutLogin matches such a grant, and its renewal. Any other refresh token
// stands for a login, and some clients, such as Firebase's, renew only to get the identity token.
var withoutLogin = regexp.MustCompile(`grant_type(=|"\s*:\s*")client_credentials\b|` + clientsRefreshToken)

// inventToken gives an identity token only where one is due. A client that checks
// them refuses the whole answer for it, and then calls its service with no token.
func inventToken(q Request, origin string) []byte {
	_, query, _ := strings.Cut(q.Target, "?")
	tokens := fmt.Sprintf(`%s,"id_token":%q`, tokenMembers, identityToken(origin))
	if asked := query + " " + string(q.Body); withoutLogin.MatchString(asked) && !strings.Contains(asked, "openid") {
		tokens = strings.Replace(tokenMembers, refreshToken, clientsRefreshToken, 1)
	}
	// Some services also name the host that the token is for.
	return fmt.Appendf(nil, `{%s,"scope":"example","instance_url":%q}`, tokens, origin)
}

// identityToken can be read, and its signature cannot be checked.
func identityToken(issuer string) string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return part(`{"alg":"RS256"}`) + "." + part(fmt.Sprintf(`{"iss":%q,"sub":"example","exp":9999999999}`, issuer)) +
		"." + part("example")
}
