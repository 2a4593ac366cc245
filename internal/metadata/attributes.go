package metadata

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// roomyAttributes is put into the generated builder by make generate. mdatagen lets each point's attributes grow one by
// one, which is a quarter of all that a scrape allocates. Nearly all points have three or four.
func roomyAttributes(point pmetric.NumberDataPoint) pcommon.Map {
	attributes := point.Attributes()
	attributes.EnsureCapacity(4)
	return attributes
}
