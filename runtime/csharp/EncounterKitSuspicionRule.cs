// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>A guard's meter, from 0 to 1, and what it hears.</summary>
    public static class EncounterKitSuspicionRule
    {
        /// <summary>From here a guard is suspicious. A sound lifts the meter this far.</summary>
        public const double SuspiciousFrom = 0.5;

        const double Slack = 1e-6;
        const double NearestShare = 0.1; // of the range; a nearer player is noticed no sooner
        const double Muffled = 0.5; // of the range of a sound, behind a blocker

        /// <summary>The meter after deltaTime. Concealment is that of the surface under the player.
        /// A guard that is lured by a distraction acts as if it had a meter.</summary>
        public static double Next(
            EncounterKitSectorRuleData sector, double suspicion, bool sees, bool hears, double distance,
            double deltaTime, double concealment = 0, bool isLured = false)
        {
            double meter = sees ? 1 : 0, range = sector.radius * (1 - concealment);
            bool hasMeter = sector.notice_time > 0 || sector.hearing_radius > 0 || isLured;
            if (sees && sector.notice_time > 0)
            {
                double share = Math.Max(range > 0 ? distance / range : 0, NearestShare);
                meter = suspicion + deltaTime / (sector.notice_time * share);
            }
            else if (!sees && hasMeter && sector.forget_time > 0)
            {
                meter = suspicion - deltaTime / sector.forget_time;
            }
            if (hears) meter = Math.Max(meter, SuspiciousFrom);
            return meter >= 1 - Slack ? 1 : meter <= Slack ? 0 : meter;
        }

        /// <summary>Whether steps on a surface with this noise are heard from this distance.</summary>
        public static bool Hears(
            EncounterKitSectorRuleData sector, double distance, double noise, bool isMuffled)
        {
            double earshot = sector.hearing_radius * noise * (isMuffled ? Muffled : 1);
            return earshot > 0 && distance <= earshot * (1 + Slack);
        }
    }
}
