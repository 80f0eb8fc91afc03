// SPDX-License-Identifier: MIT
using System;
using System.Collections.Generic;
using System.Linq;

namespace EncounterKit
{
    /// <summary>How far a player has got. Once it is won or lost, keys, switches and doors still work.</summary>
    public class EncounterKitMission
    {
        const double ArmsLength = 0.25, HandsReach = 0.5; // metres past the body: to a stop, to an item
        const double Sunk = 0.05; // metres by which a thing may be inside its wall or table
        const double DoorHeight = 0.5; // metres over the feet, of the point that is at a door
        const double LeastStep = 0.1;
        static readonly string[] Losing = { "NEVER", "CAUGHT", "HIT", "SPOTTED" };

        readonly EncounterKitRulesData rules;
        readonly Func<EncounterKitVector, EncounterKitVector, bool> isBlocked;

        /// <summary>A kind and an id. Kinds are TAKEN, ON, OFF, OPENED, REACHED, WON and FAILED.</summary>
        public event Action<string, string> Done;

        /// <summary>By id, each key and each switch that is on, with the time until which it is held.</summary>
        public readonly Dictionary<string, double> Held = new Dictionary<string, double>();

        /// <summary>The ids of the doors that are open, and of the stops that are met.</summary>
        public readonly HashSet<string> Opened = new HashSet<string>(), Met = new HashSet<string>();

        /// <summary>
        /// By id, how far each thing that moves is from where it began. Visit follows its keys.
        /// For one that has a carrier_id, set it as you move that guard.
        /// </summary>
        public readonly Dictionary<string, EncounterKitVector> Shifts = new Dictionary<string, EncounterKitVector>();

        /// <summary>WON, FAILED or empty.</summary>
        public string Ending = "";

        /// <summary>The id of the switch or the locked door that waits to be used, or empty.</summary>
        public string AtHand { get; private set; } = "";

        /// <summary>isBlocked says whether a wall or a shut door is between two points.</summary>
        public EncounterKitMission(
            EncounterKitRulesData rules, Func<EncounterKitVector, EncounterKitVector, bool> isBlocked)
        {
            if (string.IsNullOrEmpty(rules.lose_on))
                throw new ArgumentException("This export is from before missions: export it again");
            this.rules = rules;
            this.isBlocked = isBlocked;
        }

        /// <summary>The stops, or else the goal, that would count if they were touched now.</summary>
        public IEnumerable<EncounterKitMarkerData> Wanted
        {
            get
            {
                if (Ending != "" || rules.goal.id == "") return Array.Empty<EncounterKitMarkerData>();
                var left = rules.stops.Where(stop => !Met.Contains(stop.id));
                return (rules.any_order ? left : left.Take(1)).DefaultIfEmpty(rules.goal);
            }
        }

        /// <summary>On each step. Switches and locked doors answer only to a player who is using them.</summary>
        public void Visit(EncounterKitVector feet, double time, bool isUsing)
        {
            AtHand = "";
            foreach (var travel in rules.travels ?? Array.Empty<EncounterKitTravelData>())
                if (travel.carrier_id == "") Shifts[travel.id] = EncounterKitTravelRule.Shift(travel, time);
            foreach (var item in rules.items)
                if (Held.TryGetValue(item.id, out double until) && until < time && Held.Remove(item.id))
                    Done?.Invoke("OFF", item.id);
            foreach (var item in rules.items)
            {
                bool isKept = Held.TryGetValue(item.id, out double until) && double.IsPositiveInfinity(until);
                if (!isKept && Touches(item.id, item.low, item.high, feet, HandsReach, rules.player.height + HandsReach))
                    Take(item, time, isUsing);
            }
            foreach (var door in rules.doors)
                Work(door, EncounterKitDoorRule.Gap(door, Above(feet, DoorHeight)), isUsing);
            while (Wanted.FirstOrDefault(one => Meets(one, feet)) is EncounterKitMarkerData stop)
            {
                Met.Add(stop.id);
                if (stop == rules.goal) Ending = "WON";
                Done?.Invoke(stop == rules.goal ? Ending : "REACHED", stop.id);
            }
        }

        /// <summary>Being SPOTTED, HIT or CAUGHT by a guard may lose it.</summary>
        public void Suffer(string kind, string guardId)
        {
            int rank = Array.IndexOf(Losing, kind);
            if (rank < 1 || rank > Array.IndexOf(Losing, rules.lose_on) || !Wanted.Any()) return;
            Ending = "FAILED";
            Done?.Invoke(Ending, guardId);
        }

        void Take(EncounterKitItemData item, double time, bool isUsing)
        {
            if (item.is_switch && !isUsing)
            {
                AtHand = item.id;
                return;
            }
            bool isNew = !Held.ContainsKey(item.id);
            Held[item.id] = item.duration > 0 ? time + item.duration : double.PositiveInfinity;
            if (isNew) Done?.Invoke(item.is_switch ? "ON" : "TAKEN", item.id);
        }

        void Work(EncounterKitDoorData door, double gap, bool isUsing)
        {
            bool wasOpen = Opened.Remove(door.id);
            if (gap > rules.player.radius + EncounterKitDoorRule.Reach) return;
            bool opens = !door.is_locked || (Held.ContainsKey(door.needs_id) && (isUsing || wasOpen));
            if (opens || (wasOpen && gap < rules.player.radius)) // it does not shut on a body
            {
                Opened.Add(door.id);
                if (door.is_locked && !wasOpen) Done?.Invoke("OPENED", door.id);
            }
            else if (AtHand == "")
            {
                AtHand = door.id;
            }
        }

        bool Meets(EncounterKitMarkerData stop, EncounterKitVector feet)
        {
            if (!Array.Exists(rules.doors, door => door.id == stop.id))
                return Touches(stop.id, stop.low, stop.high, feet, ArmsLength, rules.player.height / 2);
            var offset = feet - Clamped(feet, stop.low, stop.high);
            double beside = Math.Max(Math.Abs(offset.x), Math.Abs(offset.z));
            return Opened.Contains(stop.id) && beside <= rules.player.radius + ArmsLength;
        }

        bool Touches(
            string id, EncounterKitVector low, EncounterKitVector high, EncounterKitVector feet,
            double reach, double under)
        {
            if (Shifts.TryGetValue(id, out var shift)) (low, high) = (low + shift, high + shift);
            var body = rules.player;
            var offset = feet - Clamped(feet, low, high);
            if (offset.Level.Length > body.radius + reach) return false;
            if (offset.y < -under || offset.y > Math.Max(body.step_height, LeastStep)) return false;
            // A low body reaches under a table, and a tall one over its edge.
            var chest = Above(feet, Math.Min(body.crouch_height, body.height) * 0.9);
            var head = Above(feet, body.height * 0.9);
            var end = Clamped(chest, low, Above(high, Sunk));
            end += (chest - end).Normalized * Math.Min((chest - end).Length, Sunk);
            var top = new EncounterKitVector(end.x, Clamped(head, low, high).y + Sunk, end.z);
            return !(isBlocked(chest, end) && (isBlocked(chest, head) || isBlocked(head, top)));
        }

        static EncounterKitVector Above(EncounterKitVector point, double height) =>
            new EncounterKitVector(point.x, point.y + height, point.z);

        static EncounterKitVector Clamped(EncounterKitVector v, EncounterKitVector low, EncounterKitVector high) =>
            new EncounterKitVector(
                Math.Clamp(v.x, low.x, high.x), Math.Clamp(v.y, low.y, high.y), Math.Clamp(v.z, low.z, high.z));
    }
}
