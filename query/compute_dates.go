package query

import (
	"errors"
	"fmt"
	"time"

	"qis/query/scalar"
)

// MomentFields are the fields that OpExtract takes, and TimeFields are those of them that are of a time of day.
var (
	MomentFields = append([]string{"year", "quarter", "month", "day", "dow", "doy", "week", "isodow", "isoyear", "epoch"}, TimeFields...)
	TimeFields   = []string{"hour", "minute", "second"}
)

func now(run Run, _ []scalar.Value) (scalar.Value, error) {
	return scalar.FromTime(instant, run.Started().Truncate(time.Microsecond)), nil
}

func atTimeZone(call *Call, _ Order) Function {
	from := call.Args[0].Type().Kind
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		zone, err := scalar.Zone(string(args[1]))
		if err != nil {
			return nil, err
		}
		return scalar.AtTimeZone(from, args[0], zone)
	}
}

func truncate(call *Call, _ Order) Function {
	return func(_ Run, args []scalar.Value) (_ scalar.Value, err error) {
		zone := time.UTC
		if len(args) == 3 {
			zone, err = scalar.Zone(string(args[2]))
		}
		if err != nil {
			return nil, err
		}
		return scalar.Truncate(call.Of.Kind, args[1], string(args[0]), zone)
	}
}

// format reads its format once, for all rows. The call is well typed only if that is valid.
func format(call *Call, _ Order) Function {
	from := call.Args[0].Type().Kind
	text := string(call.Args[1].(*Const).Value)
	if from == decimal {
		layout, _ := scalar.ParseNumberFormat(text)
		return func(_ Run, args []scalar.Value) (scalar.Value, error) { return layout.Of(args[0]) }
	}
	layout, _ := scalar.ParseMomentFormat(text)
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if scalar.IsEndless(args[0]) {
			return nil, nil
		}
		moment, err := scalar.ToTime(from, args[0])
		return layout.Of(moment), err
	}
}

func extract(call *Call, _ Order) Function {
	from := call.Args[1].Type().Kind
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if from == interval {
			return args[1].Interval().Field(string(args[0])), nil
		}
		moment, err := scalar.ToTime(from, args[1])
		if from == date && string(args[0]) == "epoch" {
			return scalar.Integer(moment.Unix()), err
		}
		return fieldOf(string(args[0]), moment), err
	}
}

func fieldOf(field string, moment time.Time) scalar.Value {
	var n int
	switch field {
	case "year":
		n = moment.Year()
	case "quarter":
		n = (int(moment.Month()) + 2) / 3
	case "month":
		n = int(moment.Month())
	case "day":
		n = moment.Day()
	case "dow":
		n = int(moment.Weekday())
	case "doy":
		n = moment.YearDay()
	case "week":
		_, n = moment.ISOWeek()
	case "isoyear":
		n, _ = moment.ISOWeek()
	case "isodow":
		n = scalar.ISOWeekday(moment)
	case "epoch":
		return scalar.Interval{Micros: moment.UnixMicro()}.Field(field)
	case "hour":
		n = moment.Hour()
	case "minute":
		n = moment.Minute()
	default:
		return fmt.Appendf(nil, "%d.%06d", moment.Second(), moment.Nanosecond()/int(time.Microsecond))
	}
	return scalar.Integer(int64(n))
}

// dateArithmetic adds or subtracts, with each date as its number of days.
func dateArithmetic(call *Call, operate integerOperation) Function {
	const secondsInDay = 24 * 60 * 60
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		var days [2]int64
		for i, arg := range args {
			if !call.Args[i].Type().Is(date) {
				days[i] = arg.Int64()
				continue
			}
			moment, err := scalar.ToTime(date, arg)
			if err != nil {
				return nil, err
			}
			days[i] = moment.Unix() / secondsInDay
		}
		result, _ := operate(days[0], days[1])
		if call.Of.Integer() {
			return scalar.Integer(result), nil
		}
		day := time.Unix(result*secondsInDay, 0).UTC()
		if day.Year() < 1 || day.Year() > 9999 {
			return nil, errors.New("a result is out of range for Date")
		}
		return scalar.FromTime(date, day), nil
	}
}
