// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>A helix about the way from launch to target, pinched to a point at both ends.</summary>
    public static class EncounterKitSpiralRule
    {
        const double ShortestRamp = 0.01;
        const double Vertical = 1e-5; // nearer to the vertical, a heading has no bearing
        const int PaceSteps = 512;

        /// <summary>Progress runs from 0 to 1. It sets the shape, and not the pace.</summary>
        public static EncounterKitVector Point(
            EncounterKitSpiralRuleData spiral, EncounterKitVector start, EncounterKitVector end,
            double progress)
        {
            var heading = (end - start).Normalized;
            var side = new EncounterKitVector(heading.z, 0, -heading.x);
            side = side.Length < Vertical ? new EncounterKitVector(-1, 0, 0) : side.Normalized;
            var away = Offset(spiral, progress);
            return start.Lerp(end, progress) + side * away.x + side.Cross(heading) * away.y;
        }

        /// <summary>The progress at which a share of the path's length is flown, for an even speed.</summary>
        public static double ProgressAt(EncounterKitSpiralRuleData spiral, double distance, double share)
        {
            Span<double> flown = stackalloc double[PaceSteps + 1];
            var before = new EncounterKitVector();
            flown[0] = 0;
            for (int step = 1; step <= PaceSteps; step++)
            {
                var place = Offset(spiral, (double)step / PaceSteps);
                place.z = (float)(distance * step / PaceSteps);
                flown[step] = flown[step - 1] + (place - before).Length;
                before = place;
            }
            double wanted = Math.Clamp(share, 0, 1) * flown[PaceSteps];
            int index = 1;
            while (index < PaceSteps && flown[index] < wanted) index++;
            double gap = flown[index] - flown[index - 1];
            return (index - 1 + (gap > 0 ? (wanted - flown[index - 1]) / gap : 1)) / PaceSteps;
        }

        // To the right of the axis (x), and below it (y).
        static EncounterKitVector Offset(EncounterKitSpiralRuleData spiral, double progress)
        {
            double radius = spiral.radius * Pinch(progress, spiral.ramp) * Pinch(1 - progress, spiral.taper);
            double angle = (spiral.phase + 360.0 * spiral.turns * progress) * EncounterKitVector.RadiansPerDegree;
            return new EncounterKitVector(radius * Math.Cos(angle), radius * Math.Sin(angle), 0);
        }

        static double Pinch(double progress, double ramp)
        {
            double share = Math.Clamp(progress / Math.Clamp(ramp, ShortestRamp, 1), 0, 1);
            return share * share * (3 - 2 * share);
        }
    }
}
