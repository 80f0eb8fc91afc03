// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    public struct EncounterKitPost
    {
        public EncounterKitVector feet;
        /// <summary>The way that it wants to look, with its sweep.</summary>
        public EncounterKitVector facing;
        /// <summary>Seconds for which it has stood here, or 0 while it walks.</summary>
        public double stood;
    }

    /// <summary>Where a patrol is, and which way it looks, after a given time on its round.</summary>
    public static class EncounterKitPatrolRule
    {
        const double Slowest = 1e-3; // m/s; a slower patrol stands
        const double ShortestPause = 1.0 / 60;
        const double SameTime = 1e-9;
        const double HalfTurnSlack = 1e-6; // radians; a turn this near to a half turn goes to the right

        /// <summary>After clock seconds. Without a path, it stands where the actor does.</summary>
        public static EncounterKitPost At(EncounterKitActorData actor, double clock)
        {
            var patrol = actor.patrol;
            var post = new EncounterKitPost { facing = actor.facing, stood = clock };
            post.feet = actor.position - new EncounterKitVector(0, actor.origin_height, 0);
            if (patrol.legs.Length > 0) post = OnRound(patrol, clock);
            double swing = Math.Sin(2 * Math.PI * post.stood / Math.Max(patrol.sweep_period, ShortestPause));
            double left = patrol.sweep_angle / 2 * swing * EncounterKitVector.RadiansPerDegree;
            post.facing = post.facing.TurnedRight(-left);
            return post;
        }

        /// <summary>Turned about the vertical towards wanted, by at most so many degrees.</summary>
        public static EncounterKitVector TurnedTowards(
            EncounterKitVector facing, EncounterKitVector wanted, double mostDegrees)
        {
            double right = Math.Atan2(facing.Cross(wanted).y, facing.Level.Dot(wanted));
            if (right < HalfTurnSlack - Math.PI) right += 2 * Math.PI;
            double most = mostDegrees * EncounterKitVector.RadiansPerDegree;
            return facing.TurnedRight(Math.Clamp(right, -most, most));
        }

        static EncounterKitPost OnRound(EncounterKitPatrolRuleData patrol, double clock)
        {
            double speed = Math.Max(patrol.speed, Slowest), length = 0, period = 0;
            double pause = patrol.pause >= ShortestPause ? patrol.pause : 0;
            foreach (var leg in patrol.legs)
            {
                length += leg.length;
                period += leg.length / speed + (leg.pauses ? pause : 0);
            }
            bool walks = length > 0 && patrol.speed >= Slowest;
            double time = period > 0 ? (patrol.start * period + (walks ? clock : 0)) % period : 0;
            if (time < 0) time += period;
            var post = new EncounterKitPost();
            foreach (var leg in patrol.legs)
            {
                double seconds = leg.length / speed;
                post.feet = leg.start.Lerp(leg.end, time < seconds ? time / seconds : 1);
                post.facing = leg.facing;
                post.stood = walks ? Math.Max(time - seconds, 0) : clock;
                time -= seconds + (leg.pauses ? pause : 0);
                if (time < -SameTime) break;
            }
            return post;
        }
    }
}
