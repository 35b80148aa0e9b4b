package main

import "testing"

func TestTheBudgetSuitsBothTheClockAndTheSimulator(t *testing.T) {
	for _, turn := range []Turn{
		{FreeSeconds: 0.2, Seconds: 0.2, RoundTrip: 0.15},
		{FreeSeconds: 0, Seconds: 60},
		{FreeSeconds: 86400, Seconds: 86400},
	} {
		if seconds := budget(&turn); seconds <= 0 || seconds > min(10, turn.Seconds-turn.RoundTrip) {
			t.Errorf("the budget is %gs for %+v", seconds, turn)
		}
	}
}
