// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>A stop, a goal, a key or a switch that moves by its own keys.</summary>
    public static class EncounterKitTravelRule
    {
        /// <summary>From where it is at time 0.</summary>
        public static EncounterKitVector Shift(EncounterKitTravelData travel, double time)
        {
            var (keys, cycle) = (travel.keys, travel.cycle);
            if (cycle.period > 0 && time > cycle.start) time = cycle.start + (time - cycle.start) % cycle.period;
            int next = Array.FindIndex(keys, key => key.time > time);
            if (next <= 0) return keys[next == 0 ? 0 : keys.Length - 1].shift;
            var (from, to) = (keys[next - 1], keys[next]);
            return from.shift + (to.shift - from.shift) * ((time - from.time) / (to.time - from.time));
        }
    }
}
