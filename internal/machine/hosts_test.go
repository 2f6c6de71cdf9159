package machine_test

import (
	"fmt"
	"testing"

	"tatara/internal/machine"
)

func TestEndpoints(t *testing.T) {
	for want, e := range map[string]machine.Env{
		"[]":             {"GOPROXY": "file:///modules|direct,off", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "./wheels /wheels"},
		"[{a.test 443}]": {"PIP_INDEX_URL": "https://me:secret@a.test"},
		"[{a.test 443} {b.test 443} {sums.test 443}]": {"GOPROXY": "https://A.test./go,b.test", "GOSUMDB": "sums.test+1234+a/b"},
		"[{nexus 80} {nexus 443} {::1 4873}]":         {"PIP_INDEX_URL": "http://nexus/simple", "npm_config_registry": "http://[::1]:4873/"},
		"[{*.corp.test 443} {git.test 443}]":          {"GOPRIVATE": "*.corp.test,git.test/team/*,*"},
		"[{*.a.test } {nexus } {b.test 81} {::1 }]":   {"TATARA_SANDBOX_HOSTS": "*.A.test, nexus,b.test:81 ::1"},
	} {
		if got := fmt.Sprint(e.Endpoints()); got != want {
			t.Errorf("%v: got %s, want %s", e, got, want)
		}
	}
}

func TestAWildcardCoversOnlyNamesBeneathIt(t *testing.T) {
	for endpoint, hosts := range map[string][]string{"*.a.test": {"a.test", "bada.test", "b.a.test.c"}, "*.0.1": {"127.0.0.1"}, "*": {"a.test"}} {
		for _, host := range hosts {
			if (machine.Endpoint{Host: endpoint}).Covers(host, "443") {
				t.Errorf("%s covers %s", endpoint, host)
			}
		}
	}
}
