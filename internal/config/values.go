package config

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/duration"
)

var switches = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// scalar returns a value as the decoder wants it for a field of type t.
func scalar(value any, t reflect.Type) (tidied any, problem string) {
	text, quoted := value.(string)
	text = strings.TrimSpace(text)
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return tidyDuration(strings.TrimSpace(fmt.Sprint(value)))
	case t == reflect.TypeFor[Silence]():
		return strings.TrimSpace(fmt.Sprint(value)), ""
	case quoted && t.Kind() == reflect.Bool:
		if on, known := switches[strings.ToLower(text)]; known {
			return on, ""
		}
		return value, fmt.Sprintf("%q is not a switch: write true or false", text)
	case quoted && reflect.Zero(t).CanInt():
		// Helm writes a million as 1e+06.
		if number, err := strconv.ParseFloat(text, 64); err == nil && number == math.Trunc(number) && math.Abs(number) <= 1<<53 {
			return int64(number), ""
		}
		return value, fmt.Sprintf("%q is not a whole number: write one, in digits alone", text)
	default:
		return value, ""
	}
}

func tidyDuration(text string) (tidied any, problem string) {
	// A program that writes Go's durations as numbers gives nanoseconds, and the decoder reads them so.
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= float64(time.Second) && number < math.MaxInt64 {
		return time.Duration(number).String(), ""
	}
	d, err := duration.Parse(text)
	if err != nil {
		return text, err.Error()
	}
	return d.String(), ""
}

var (
	// Only capitals, since Event Hubs has the user $ConnectionString and the group $Default.
	variable    = regexp.MustCompile(`(?:^|[^\w\\$])\$([A-Z_][A-Z0-9_]+)\b`)
	anyVariable = regexp.MustCompile(`\$\(?([A-Za-z_]\w*)|%(\w+)%`)
	secretName  = regexp.MustCompile(`PASS|_PWD|SECRET|TOKEN|_KEY|_PEM`)
)

// variableProblem is for a variable in the spelling of a shell or of Kubernetes, which the Collector leaves as it is.
func variableProblem(text string, t reflect.Type, path string) string {
	pattern := variable
	if strings.HasPrefix(path, "brokers") || t.Kind() != reflect.String && t.Kind() != reflect.Slice {
		pattern = anyVariable
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	name := strings.Join(match[1:], "")
	if t == reflect.TypeFor[configopaque.String]() { // it may be a real password, so it takes more signs and is not quoted
		if _, set := os.LookupEnv(name); match[0] == text && secretName.MatchString(name) && (set || strings.Contains(name, "_")) {
			return "it looks like a variable, which the Collector does not expand in this form: write ${env:NAME}"
		}
		return ""
	}
	if strings.Contains(text, "@") && strings.HasPrefix(path, "brokers") {
		return "" // a login in an address, which is refused unquoted
	}
	return fmt.Sprintf("the Collector does not expand the variable %s in this form: write ${env:%[1]s}", name)
}
