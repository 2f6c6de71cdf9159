package pipeline

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/hex"
	"slices"

	"tatara/internal/plan"
)

// In the two-job form a plan travels as an artifact, which in a public repository anyone can read. So the preflight
// hands over a public key, the agent's job encrypts a finding with it, and the job that applies the plan decrypts it.
// The key pair comes from the write token, which the first and the last of these jobs have.

// keyTicket stands in a handover where an item has its activity.
const keyTicket = "key"

var envelopeKEM = hpke.DHKEM(ecdh.X25519())

// envelopeKey comes from the token of the forge that runs the job.
func (r *Run) envelopeKey() (hpke.PrivateKey, bool) {
	account := r.Accounts[r.CI.Kind]
	if account == nil || account.Host.Token == "" {
		return nil, false
	}
	key, err := envelopeKEM.DeriveKeyPair([]byte("tatara envelope " + account.Host.Token))
	return key, err == nil
}

// handOverKey adds the public key to what a preflight found ready.
func (r *Run) handOverKey() {
	if key, ok := r.envelopeKey(); ok && r.publicLog {
		r.report.Ready += " " + ticket{activity: keyTicket, item: hex.EncodeToString(key.PublicKey().Bytes())}.String()
	}
}

// sealed returns a sensitive plan as strangers may read it: with its finding encrypted, or else with no action.
func (r *Run) sealed(p plan.Plan) plan.Plan {
	public := p.Bare()
	at := slices.IndexFunc(r.Only, func(t ticket) bool { return t.activity == keyTicket })
	if p.Finding == nil || at < 0 {
		return public
	}
	sealed, err := seal(r.Only[at].item, p.Finding.Text)
	if err != nil {
		r.Warn("what was withheld can't be handed to the job that files it: %v", err)
		return public
	}
	public.Finding = &plan.Finding{Subject: p.Finding.Subject, Sealed: sealed}
	return public
}

func seal(hexKey, text string) ([]byte, error) {
	raw, err := hex.DecodeString(hexKey)
	if err != nil {
		return nil, err
	}
	key, err := envelopeKEM.NewPublicKey(raw)
	if err != nil {
		return nil, err
	}
	return hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES256GCM(), nil, []byte(text))
}

// opened decrypts a plan's finding. One that was sealed for another token stays without a text, and the rules say so.
func (r *Run) opened(p plan.Plan) plan.Plan {
	key, ok := r.envelopeKey()
	if !ok || p.Finding == nil || p.Finding.Sealed == nil {
		return p
	}
	text, _ := hpke.Open(key, hpke.HKDFSHA256(), hpke.AES256GCM(), nil, p.Finding.Sealed)
	p.Finding = &plan.Finding{Subject: p.Finding.Subject, Text: string(text)}
	return p
}
